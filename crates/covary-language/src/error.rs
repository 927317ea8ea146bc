//! How a command ends.

use std::process::ExitCode;

use covary_core::document::Problem;

/// In order of precedence, lowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Done,
    Inconclusive,
    Violated,
    BadInput,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Violated => 1,
            Self::BadInput => 2,
            Self::Inconclusive => 3,
        }
    }

    pub fn of(code: u8) -> Self {
        [Self::Done, Self::Violated, Self::BadInput]
            .into_iter()
            .find(|own| own.code() == code)
            .unwrap_or(Self::Inconclusive)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}

/// What stops a command, or a part of one.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A flag or a file is wrong.
    #[error("{}", first(.0))]
    Usage(Vec<Problem>),
    /// The project or the machine lacks something that it takes to conclude anything.
    #[error("{}", first(.0))]
    Inconclusive(Vec<Problem>),
    /// A fault of Covary's own, which no user can mend.
    #[error("{0}")]
    Bug(String),
}

fn first(problems: &[Problem]) -> &str {
    problems.first().map_or("", |problem| &problem.message)
}

impl Error {
    pub fn usage(message: impl Into<String>, help: Option<String>) -> Self {
        Self::Usage(vec![Problem::new("", message).help(help)])
    }

    pub fn inconclusive(message: impl Into<String>, help: Option<&str>) -> Self {
        Self::Inconclusive(vec![Problem::new("", message).help(help.map(str::to_owned))])
    }

    /// Inconclusive, with no advice.
    pub fn because(cause: impl ToString) -> Self {
        Self::inconclusive(cause.to_string(), None)
    }

    /// The same error, as the cause of `effect`.
    pub fn behind(mut self, effect: &str) -> Self {
        if let Self::Usage(problems) | Self::Inconclusive(problems) = &mut self
            && let Some(first) = problems.first_mut()
        {
            first.message = format!("{effect}: {}", first.message);
        }
        self
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::Usage(_) => Exit::BadInput,
            Self::Inconclusive(_) | Self::Bug(_) => Exit::Inconclusive,
        }
    }

    pub fn problems(&self) -> Vec<Problem> {
        match self {
            Self::Usage(problems) | Self::Inconclusive(problems) => problems.clone(),
            Self::Bug(what) => {
                let help = "this is a bug in Covary, and no fault of the project's; please report it";
                vec![Problem::new("", format!("internal error: {what}")).help(Some(help.into()))]
            }
        }
    }
}

impl From<Vec<Problem>> for Error {
    fn from(problems: Vec<Problem>) -> Self {
        Self::Usage(problems)
    }
}
