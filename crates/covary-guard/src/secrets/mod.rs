//! The one place that knows which texts are secret. Whatever Covary shows, saves or sends passes through it.
//!
//! Secrets are known by value: those of the environment, of the private files that code has read, and of declared
//! headers. A text that stands in the project's public files is none, unless it is plainly a key.

mod finder;
mod public;
mod values;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::Value as Json;

use self::finder::Finder;
use self::public::Public;
use crate::{PrivateFiles, lock};

pub const MARK: &str = "[hidden]";
/// Of one private file.
const MAX_BYTES: u64 = 1 << 20;

static SECRETS: LazyLock<Mutex<Secrets>> = LazyLock::new(|| {
    let mut secrets = Secrets::default();
    for (name, value) in std::env::vars_os() {
        secrets.add(&name.to_string_lossy(), &value.to_string_lossy());
    }
    Mutex::new(secrets)
});

#[derive(Default)]
struct Secrets {
    finder: Finder,
    public: Public,
    files: BTreeSet<PathBuf>,
    /// Lists `files` for later runs, whose cached builds may hold their values.
    journal: Option<PathBuf>,
}

impl Secrets {
    fn add(&mut self, name: &str, value: &str) {
        values::in_setting(name, value).iter().for_each(|secret| self.finder.add(secret));
    }

    fn add_file(&mut self, path: &Path) -> bool {
        if !self.files.insert(path.into()) {
            return false;
        }
        let mut bytes = Vec::new();
        // What Covary cannot read, the code cannot either.
        let _ = File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
        values::in_file(path, &String::from_utf8_lossy(&bytes))
            .iter()
            .for_each(|secret| self.finder.add(secret));
        true
    }

    fn hide<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let mut hidden = String::new();
        let mut end = 0;
        for found in self.finder.find(text) {
            let piece = &text[found.range.clone()];
            if !self.public.is_allowed(piece) && (found.is_key || !self.public.has(piece)) {
                hidden.extend([&text[end..found.range.start], MARK]);
                end = found.range.end;
            }
        }
        if end == 0 { text.into() } else { (hidden + &text[end..]).into() }
    }
}

/// Says which project the texts are about. `vocabulary` has the words of Covary's own formats.
pub fn open_project(private: &Arc<PrivateFiles>, journal: &Path, vocabulary: fn() -> String) {
    let mut secrets = lock(&SECRETS);
    secrets.public = Public::of(private.clone(), vocabulary);
    for file in std::fs::read_to_string(journal).unwrap_or_default().lines() {
        secrets.add_file(Path::new(file));
    }
    secrets.journal = Some(journal.into());
}

/// A value with this name, which is a secret unless it is ordinary.
pub fn add(name: &str, value: &str) {
    lock(&SECRETS).add(name, value);
}

/// A private file whose values code may have.
pub fn add_file(path: &Path) {
    let mut secrets = lock(&SECRETS);
    if secrets.add_file(path)
        && let Some(journal) = &secrets.journal
    {
        // Where it cannot be written, no build is kept either.
        let file = File::options().create(true).append(true).open(journal);
        let _ = file.and_then(|mut file| file.write_all(format!("{}\n", path.display()).as_bytes()));
    }
}

/// The user has asked for this text to be shown.
pub fn allow(text: &str) {
    lock(&SECRETS).public.allow(text);
}

/// The names of the environment's variables that hold one.
pub fn variables() -> Vec<String> {
    let named =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    named.filter(|(name, value)| !values::in_setting(name, value).is_empty()).map(|(name, _)| name).collect()
}

/// The text with [`MARK`] for each secret, whole or in part, plain or encoded.
pub fn hide(text: &str) -> Cow<'_, str> {
    lock(&SECRETS).hide(text)
}

pub fn are_in(text: &str) -> bool {
    matches!(hide(text), Cow::Owned(_))
}

/// The same for each text and key in a value. It says whether there were any.
pub fn hide_in_json(value: &mut Json) -> bool {
    match value {
        Json::String(text) => match hide(text) {
            Cow::Owned(hidden) => {
                *text = hidden;
                true
            }
            Cow::Borrowed(_) => false,
        },
        Json::Array(items) => items.iter_mut().map(hide_in_json).filter(|found| *found).count() > 0,
        Json::Object(fields) => {
            let has_secret_key = fields.keys().any(|key| are_in(key));
            if has_secret_key {
                let entries = std::mem::take(fields).into_iter();
                fields.extend(entries.map(|(key, value)| (hide(&key).into_owned(), value)));
            }
            fields.values_mut().map(hide_in_json).filter(|found| *found).count() > 0 || has_secret_key
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn secrets_are_hidden_and_ordinary_values_are_not() {
        let key = "tk_9fQ2mZx7Lp04Rw";
        let table = [
            ("API_TOKEN", key, "got 'tk_9fQ2mZx7Lp04Rw' here", "got '[hidden]' here"),
            ("ANYTHING", key, "TK_9FQ2MZX7LP04RW", "[hidden]"),
            ("API_TOKEN", key, "tk_9fQ2mZ...7Lp04Rw", "[hidden]...7Lp04Rw"),
            ("API_TOKEN", key, "wR40pL7xZm2Qf9_kt", "[hidden]"),
            ("API_TOKEN", key, "Basic dTp0a185ZlEybVp4N0xwMDRSdw==", "Basic dTp[hidden]w=="),
            ("Authorization", "Bearer abc-def-123", "token abc-def-123", "token [hidden]"),
            ("DB_PASSWORD", "p@ss w\"rd", "p%40ss%20w%22rd, p@ss w\\\"rd", "[hidden], [hidden]"),
            ("CARD_PIN", "4821", "pin 4821, not 148210", "pin [hidden], not 148210"),
            (
                "DATABASE_URL",
                "postgres://app:hunter2@localhost/shop",
                "hunter2 at localhost",
                "[hidden] at localhost",
            ),
            ("DB_PASSWORD", "my-relations-9", "3 relations held", "3 relations held"),
            ("LANG", "de_DE.UTF-8", "de_DE.UTF-8", "de_DE.UTF-8"),
            ("APP_LOCALE", "pt_BR.UTF-8", "pt_BR.UTF-8", "pt_BR.UTF-8"),
            ("DATA", "/srv/data-2/in", "/srv/data-2/in", "/srv/data-2/in"),
            ("MODE", "production", "production", "production"),
            ("VERSION", "3.11.7.1", "3.11.7.1", "3.11.7.1"),
            ("USE_AUTH", "true", "true", "true"),
        ];
        for (name, value, text, expected) in table {
            let mut secrets = Secrets::default();
            secrets.add(name, value);
            assert_eq!(secrets.hide(text), expected, "{name}={value}");
        }
    }

    #[test]
    fn a_file_gives_its_values_and_the_projects_own_text_is_public() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        write(".env", "export PASSWORD=letmein # old\nGREETING='Hello there, 1 and all'\nb4re-l1ne-of-it\n");
        write(".a.json", r#"{"user": {"token": "swordfish", "zone": "q7-east-ab12"}}"#);
        write("main.py", "print('Hello there, 1 and all')");
        let public = Public::of(PrivateFiles::new(folder.path()).into(), String::new);
        let mut secrets = Secrets { public, ..Secrets::default() };
        secrets.add_file(&folder.path().join(".env"));
        secrets.add_file(&folder.path().join(".a.json"));
        assert_eq!(
            secrets.hide("letmein b4re-l1ne-of-it swordfish q7-east-ab12 PASSWORD Hello there, 1 and all"),
            "[hidden] [hidden] [hidden] [hidden] PASSWORD Hello there, 1 and all"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_key_never_shows(key in "[a-z]{2}[0-9][!-~é日]{6,30}", before in "\\PC{0,20}", after in "\\PC{0,20}") {
            let mut secrets = Secrets::default();
            secrets.add("KEY", &key);
            let text = format!("{before}{key}{after}");
            prop_assert!(!secrets.hide(&text).contains(&key));
        }
    }
}
