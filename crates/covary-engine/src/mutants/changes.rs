//! The lines that a change since a revision puts in doubt: those that differ, and those that weakened tests reached.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use covary_core::mutation::Reach;
use covary_files::decode::{UTF_8, decode};
use covary_language::Error;

use super::weakening::{Conventions, Edit};
use crate::git::git;
use crate::project::Project;

#[derive(Default)]
pub struct Changes {
    /// By file, relative to the project.
    lines: BTreeMap<String, Vec<RangeInclusive<u32>>>,
    /// What tests and laws reached that have been weakened or removed.
    lost: Reach,
}

impl Changes {
    /// What the working tree has changed since it parted from `revision`. A file that git does not track is all new.
    pub fn since(revision: &str, project: &Project) -> Result<Self, Error> {
        let folder = project.folder;
        let fail = |why: String| Error::usage(format!("--in-diff {revision}: {why}"), None);
        git(folder, &["rev-parse", "--show-toplevel"]).map_err(fail)?;
        let commit = git(
            folder,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")],
        );
        let commit = commit.map_err(|_| {
            let help = "a shallow clone, as in CI, has to fetch it first";
            Error::usage(format!("--in-diff: git knows no commit `{revision}`"), Some(help.into()))
        })?;
        let base = git(folder, &["merge-base", commit.trim(), "HEAD"]).unwrap_or(commit);
        let options = [
            "--unified=0",
            "--inter-hunk-context=0",
            "--relative",
            "--find-renames",
            "--text",
            "--no-prefix",
        ];
        let sources = format!("*.{}", project.standing.extension.unwrap_or_default());
        let plain = [
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-cr-at-eol",
            base.trim(),
            "--",
            &sources,
        ];
        let mut changes =
            Self::read(&git(folder, &[&["diff"], &options[..], &plain].concat()).map_err(fail)?);
        for file in
            git(folder, &["ls-files", "--others", "--exclude-standard", "-z"]).map_err(fail)?.split('\0')
        {
            changes.lines.insert(file.into(), vec![1..=u32::MAX]);
        }
        let conventions = Conventions(project.program.tests().layout.unwrap_or(&Conventions::NONE));
        let edits = edits(folder, base.trim(), &conventions).map_err(fail)?;
        changes.lost = conventions.lost_reach(&edits, &project.texts());
        if changes.lost.is_open {
            project.events.note(
                "the change weakens or removes tests whose reach is not known, so every mutant is tried",
            );
        } else if !changes.lost.lines.is_empty() {
            project
                .events
                .note("the change weakens or removes tests, so the mutants that they reached are tried too");
        }
        Ok(changes)
    }

    fn read(diff: &str) -> Self {
        let mut changes = Self::default();
        let mut file = String::new();
        let mut in_header = false;
        for line in diff.lines() {
            in_header |= line.starts_with("diff ");
            if let Some(name) = line.strip_prefix("+++ ").filter(|_| in_header) {
                let name = name.trim_end_matches('\t');
                let quoted = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
                file = quoted.map_or(name.into(), |name| name.replace("\\\"", "\"").replace("\\\\", "\\"));
            } else if let Some(added) = line.strip_prefix("@@ ").and_then(|rest| rest.split(' ').nth(1)) {
                in_header = false;
                let (start, count) = added.split_once(',').unwrap_or((added, "1"));
                if let (Ok(start), Ok(count @ 1..)) = (start.parse::<u32>(), count.parse::<u32>()) {
                    changes.lines.entry(file.clone()).or_default().push(start..=start + count - 1);
                }
            }
        }
        changes
    }

    pub fn touch(&self, file: &str, lines: &RangeInclusive<u32>) -> bool {
        let mut changed = self.lines.get(file).into_iter().flatten();
        self.lost.is_open
            || self.lost.lines.get(file).is_some_and(|lost| lost.range(lines.clone()).next().is_some())
            || changed.any(|changed| changed.start() <= lines.end() && lines.start() <= changed.end())
    }
}

/// The files that differ from `base` and can bear on tests, with their texts there and here.
fn edits(folder: &Path, base: &str, conventions: &Conventions) -> Result<Vec<Edit>, String> {
    let names = git(folder, &["diff", "--name-only", "--relative", "--no-renames", "-z", base, "--"])?;
    let edit = |file: &str| Edit {
        file: file.into(),
        before: git(folder, &["cat-file", "blob", &format!("{base}:./{file}")]).unwrap_or_default(),
        after: decode(&std::fs::read(folder.join(file)).unwrap_or_default(), UTF_8).text,
    };
    let untracked = git(folder, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    let files = names.split_terminator('\0').chain(untracked.split_terminator('\0'));
    Ok(files.filter(|file| conventions.may_matter(file)).map(edit).collect())
}
