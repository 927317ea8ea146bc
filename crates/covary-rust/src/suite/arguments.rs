//! The user's arguments for libtest: those that choose tests, and how many may run at once.

const THREADS: &str = "--test-threads";
/// Covary decides how a test reports.
const ABOUT_OUTPUT: [&str; 5] = ["--nocapture", "--no-capture", "--show-output", "--quiet", "-q"];

#[derive(Default)]
pub struct Arguments {
    pub filters: Vec<String>,
    pub threads: Option<usize>,
}

impl Arguments {
    pub fn parse(words: &[String]) -> Self {
        let mut arguments = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.strip_prefix(THREADS) {
                Some(rest) => {
                    let count = rest.strip_prefix('=').or_else(|| words.next().map(String::as_str));
                    arguments.threads = count.and_then(|count| count.parse().ok());
                }
                None if ABOUT_OUTPUT.contains(&word.as_str()) => {}
                None => arguments.filters.push(word.clone()),
            }
        }
        arguments
    }

    pub fn asks_for_ignored(&self) -> bool {
        self.filters.iter().any(|word| word == "--ignored" || word == "--include-ignored")
    }
}
