//! The files and variables that a result rests on, as they were when it was reached.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Activity;

/// A larger file is known by its size and its times, as is any outside the project.
const MAX_HASHED_BYTES: u64 = 4 << 20;
/// Shells change these with every command, and the last is only for Covary.
const PASSING_VARIABLES: [&str; 5] = ["_", "OLDPWD", "PWD", "SHLVL", "COVARY_TIMINGS"];
/// These appear in a folder when Covary or a test runner has run there.
const BY_PRODUCTS: [&str; 4] = [".covary", "covary-relations", "__pycache__", ".pytest_cache"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Input {
    /// A file's bytes, or a folder's names.
    Content(PathBuf),
    /// Whether there is a file, a folder or nothing.
    Presence(PathBuf),
    Variable(String),
    /// Every variable whose name starts so.
    Variables(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    project: PathBuf,
    #[serde(with = "as_pairs")]
    digests: BTreeMap<Input, String>,
    /// Whether it also rests on something that cannot be compared, such as a server.
    is_open_ended: bool,
}

impl Footprint {
    pub fn new(project: &Path) -> Self {
        Self { project: project.into(), ..Self::default() }
    }

    /// Adds what `activity` read, but for the files that are `is_tracked` in another way.
    pub fn add_activity(&mut self, activity: &Activity, is_tracked: impl Fn(&Path) -> bool) {
        let contents = activity.read.union(&activity.listed).filter(|path| !is_tracked(path));
        let presences = activity.looked_up.iter().filter(|path| !is_tracked(path));
        let inputs = contents.cloned().map(Input::Content).chain(presences.cloned().map(Input::Presence));
        for input in inputs {
            self.add(input);
        }
        self.is_open_ended |= activity.used_shared || activity.is_unwatched;
    }

    pub fn add_variable(&mut self, name: &str) {
        self.add(Input::Variable(name.into()));
    }

    /// Those whose names start with `prefix`, which may be empty.
    pub fn add_variables(&mut self, prefix: &str) {
        self.add(Input::Variables(prefix.into()));
    }

    fn add(&mut self, input: Input) {
        if let Input::Content(path) | Input::Presence(path) = &input {
            if path.to_str().is_none() {
                self.is_open_ended = true;
                return;
            }
            if path.iter().any(|part| BY_PRODUCTS.iter().any(|name| part == *name)) {
                return;
            }
        }
        if !self.digests.contains_key(&input) {
            let digest = self.digest_of(&input);
            self.digests.insert(input, digest);
        }
    }

    /// Whether all of it is known to be as it was.
    pub fn holds(&self) -> bool {
        !self.is_open_ended && self.digests.iter().all(|(input, digest)| self.digest_of(input) == *digest)
    }

    /// Adds what another run has found.
    pub fn merge(&mut self, other: Self) {
        for (input, digest) in other.digests {
            self.digests.entry(input).or_insert(digest);
        }
        self.is_open_ended |= other.is_open_ended;
    }

    /// It grows whenever something is added.
    pub fn size(&self) -> usize {
        self.digests.len() + usize::from(self.is_open_ended)
    }

    fn digest_of(&self, input: &Input) -> String {
        let bytes = match input {
            Input::Content(path) => self.content(path),
            Input::Presence(path) => format!("{:?}", path.metadata().ok().map(|about| about.is_dir())).into(),
            Input::Variable(name) => format!("{:?}", std::env::var_os(name)).into(),
            Input::Variables(prefix) => {
                let is_meant = |name: &str| name.starts_with(prefix) && !PASSING_VARIABLES.contains(&name);
                let variables: BTreeMap<_, _> =
                    std::env::vars_os().filter(|(name, _)| is_meant(&name.to_string_lossy())).collect();
                format!("{variables:?}").into()
            }
        };
        blake3::hash(&bytes).to_hex()[..16].into()
    }

    fn content(&self, path: &Path) -> Vec<u8> {
        match path.metadata() {
            Ok(about) if about.is_dir() => {
                let names = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
                let names: BTreeSet<_> =
                    names.filter(|name| !BY_PRODUCTS.iter().any(|own| name == own)).collect();
                format!("{names:?}").into()
            }
            Ok(about)
                if about.is_file() && about.len() <= MAX_HASHED_BYTES && path.starts_with(&self.project) =>
            {
                std::fs::read(path).unwrap_or_default()
            }
            Ok(about) => format!("{} {:?}", about.len(), about.modified().ok()).into(),
            Err(error) => error.kind().to_string().into(),
        }
    }
}

/// JSON has only texts as keys.
mod as_pairs {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{BTreeMap, Input};

    pub fn serialize<S: Serializer>(map: &BTreeMap<Input, String>, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(map)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<BTreeMap<Input, String>, D::Error> {
        Vec::deserialize(from).map(BTreeMap::from_iter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_until_something_that_was_read_changes() {
        let changes =
            [("read", true), ("absent", true), ("asked", true), ("data/new", true), ("other", false)];
        for (changed, matters) in changes {
            let project = tempfile::tempdir().unwrap();
            let at = |name: &str| project.path().join(name);
            std::fs::write(at("read"), "one").unwrap();
            std::fs::create_dir(at("data")).unwrap();
            let activity = Activity {
                read: [at("read"), at("absent")].into(),
                listed: [at("data")].into(),
                looked_up: [at("asked")].into(),
                ..Activity::default()
            };
            let mut footprint = Footprint::new(project.path());
            footprint.add_activity(&activity, |_| false);
            let footprint: Footprint = serde_json::from_value(serde_json::json!(footprint)).unwrap();
            assert!(footprint.holds());
            std::fs::write(at(changed), "two").unwrap();
            assert_eq!(footprint.holds(), !matters, "{changed}");
        }
    }

    #[test]
    fn it_never_vouches_for_a_server() {
        let mut footprint = Footprint::default();
        let activity = Activity { used_shared: true, ..Activity::default() };
        footprint.add_activity(&activity, |_| false);
        assert!(!footprint.holds());
    }
}
