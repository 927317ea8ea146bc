//! Which missed mutants a test might have killed, had it not been set aside.

use std::collections::BTreeMap;

use covary_core::mutation::{Fate, Mentions, Mutant, Reach, Status, Test};
use covary_core::names::identifiers;
use covary_language::Baseline;

use crate::project::Project;

pub struct SetAside<'a> {
    /// A test that reached each site on the original, and kills nothing.
    by_site: BTreeMap<usize, &'a Test>,
    /// Tests and files of tests that did not run to their end: what to say of them, and what they may reach.
    stopped: Vec<(String, Reach)>,
}

impl<'a> SetAside<'a> {
    pub fn find(project: &Project, baseline: &'a Baseline) -> Self {
        let tests = &baseline.suite.tests;
        let unusable = tests.iter().rev().filter(|test| !test.may_kill());
        let by_site = unusable.flat_map(|test| test.sites.iter().map(move |site| (*site, test))).collect();
        let mut by_cause: BTreeMap<&String, Vec<&Test>> = BTreeMap::new();
        for test in tests {
            test.hindrance.iter().for_each(|cause| by_cause.entry(cause).or_default().push(test));
        }
        let broken = &baseline.broken;
        let mut stopped = Vec::new();
        if !by_cause.is_empty() || !broken.is_empty() {
            let separator = project.program.tests().layout.map(|layout| layout.separator);
            let mut mentions = Mentions::default();
            project.texts().iter().for_each(|(file, text)| mentions.add(file, text));
            for (cause, tests) in by_cause {
                let reach = mentions.reach(tests.iter().flat_map(|test| names_in(&test.group, separator)));
                stopped.push((format!("only a test that was set aside may reach it: {cause}"), reach));
            }
            for (name, why) in broken {
                let own =
                    mentions.blocks().filter(|(file, _)| *file == name).flat_map(|(_, block)| block.words());
                let reach = mentions.reach(own.chain(names_in(name, separator)));
                stopped.push((format!("only {name} may reach it, and {why}"), reach));
            }
        }
        Self { by_site, stopped }
    }

    pub fn revise(&self, mutant: &Mutant, fate: Fate) -> Fate {
        let entry = &mutant.entry;
        let stopped = self.stopped.iter().find(|(_, reach)| reach.covers(&entry.file, entry.line));
        let seen = self.by_site.get(&mutant.site);
        match (fate.status, seen, stopped) {
            (Status::NoCoverage, Some(test), _) => {
                let why = test.unusable.as_deref().unwrap_or_default();
                Fate::because(Status::SetAside, format!("only {} reaches it, and {why}", test.name))
            }
            (Status::NoCoverage, None, Some((why, _))) => Fate::because(Status::SetAside, why),
            (Status::Survived, ..) => {
                let in_doubt = stopped.is_some() || seen.is_some_and(|test| test.hindrance.is_some());
                Fate { in_doubt, ..fate }
            }
            _ => fate,
        }
    }
}

/// Of a test's class and function, without those of its file.
fn names_in<'a>(test: &'a str, separator: Option<&str>) -> impl Iterator<Item = &'a str> + use<'a> {
    identifiers(separator.and_then(|separator| test.split_once(separator)).map_or(test, |(_, rest)| rest))
}
