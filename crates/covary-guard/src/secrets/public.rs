//! The text that anyone who can read the project has already.

use std::collections::HashMap;
use std::sync::Arc;

use crate::PrivateFiles;
use crate::private::is_software;

const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_BYTES: usize = 64 << 20;
/// It declares the headers.
const SETTINGS: &str = "covary.toml";

type Vocabulary = fn() -> String;

#[derive(Default)]
pub struct Public {
    source: Option<(Arc<PrivateFiles>, Vocabulary)>,
    /// In lower case. It is read when a text first looks like a secret.
    text: Option<String>,
    answers: HashMap<String, bool>,
    allowed: String,
}

impl Public {
    pub fn of(private: Arc<PrivateFiles>, vocabulary: Vocabulary) -> Self {
        Self { source: Some((private, vocabulary)), ..Self::default() }
    }

    pub fn allow(&mut self, text: &str) {
        self.allowed.extend([&text.to_ascii_lowercase(), "\n"]);
    }

    pub fn is_allowed(&self, piece: &str) -> bool {
        self.allowed.contains(&piece.to_ascii_lowercase())
    }

    pub fn has(&mut self, piece: &str) -> bool {
        let Some((private, vocabulary)) = &self.source else { return false };
        let text = self.text.get_or_insert_with(|| read(private, vocabulary()));
        *self.answers.entry(piece.to_ascii_lowercase()).or_insert_with_key(|piece| text.contains(piece))
    }
}

fn read(private: &PrivateFiles, mut text: String) -> String {
    for path in private.public_files(&is_software) {
        let is_small = path.metadata().is_ok_and(|about| about.len() <= MAX_FILE_BYTES);
        if is_small && text.len() < MAX_BYTES && !path.ends_with(SETTINGS) {
            let content = std::fs::read(&path).unwrap_or_default();
            text.extend(["\n", &path.to_string_lossy(), "\n", &String::from_utf8_lossy(&content)]);
        }
    }
    text.to_ascii_lowercase()
}
