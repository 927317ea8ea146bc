//! Relations as a language's own tests.

mod term;
mod text;

pub use term::{Case, Form, Margin, Term};
pub use text::{Dialect, HEADER, Statement, Test, Written, lacks, test_name};
