//! Flags as the words of a command line.

use std::fmt::Display;

#[derive(Default)]
pub struct Words(pub Vec<String>);

impl Words {
    /// The flag, once for each value.
    pub fn add(&mut self, flag: &str, values: impl IntoIterator<Item = impl Display>) {
        self.0.extend(values.into_iter().flat_map(|value| [flag.to_owned(), value.to_string()]));
    }

    pub fn switch(&mut self, flag: &str, is_on: bool) {
        self.0.extend(is_on.then(|| flag.to_owned()));
    }
}
