//! How a command ends.

use std::process::ExitCode;

use covary_core::document::Problem;

/// In order of precedence, lowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    Inconclusive,
    Violated,
    BadInput,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Violated => 1,
            Exit::BadInput => 2,
            Exit::Inconclusive => 3,
        })
    }
}

/// Something that stops a command, and that the user can fix.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub problems: Vec<Problem>,
}

impl Failure {
    pub fn usage(message: impl Into<String>, help: Option<String>) -> Self {
        vec![Problem::new("", message).help(help)].into()
    }

    pub fn inconclusive(message: impl Into<String>, help: Option<&str>) -> Self {
        Self { exit: Exit::Inconclusive, ..Self::usage(message, help.map(str::to_owned)) }
    }
}

impl From<Vec<Problem>> for Failure {
    fn from(problems: Vec<Problem>) -> Self {
        Self { exit: Exit::BadInput, problems }
    }
}
