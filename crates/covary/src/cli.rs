//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use covary_core::mutation::Operator;

/// Finds and checks metamorphic relations in code whose right answer is hard to write down.
#[derive(Parser)]
#[command(
    name = "covary",
    version,
    after_help = "Exit codes: 0 nothing failed, 1 a relation is violated or a threshold is missed, 2 bad usage or a bad file, 3 nothing could be concluded."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check the saved relations, discover new ones, try mutants, and print one summary
    Run(Mutating),
    /// List the targets, and why some cannot be called
    Scan(Options),
    /// Propose relations, gate them by execution, and save the admitted ones
    Discover(Options),
    /// Run the saved relations: the command for CI
    Check(Options),
    /// Measure what the tests and the relations would catch, by changing the code in small ways
    Mutate(Mutating),
    /// Show one relation, suspect, rejected candidate or mutant in full
    Explain {
        /// An id from a report, or its first few characters. Without one, every suspect is shown
        id: Option<String>,
        /// The project folder
        #[arg(default_value = ".")]
        path: PathBuf,
        /// Print a result document that holds only this entry
        #[arg(long)]
        json: bool,
    },
    /// Print the JSON Schema of the result document
    #[command(hide = true)]
    Schema,
}

#[derive(Args, Clone)]
pub struct Options {
    /// A project folder, or one source file
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Print the result document instead of a summary
    #[arg(long)]
    pub json: bool,
    /// The same seed gives the same results [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Workers to run at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1024))]
    pub jobs: Option<u64>,
    /// Only this target, class, module, file or folder; `*` matches anything. Repeatable
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
    /// Trials for each relation [default: 500 to check one, 3000 to admit one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    pub trials: Option<u64>,
    /// The interpreter [default: the active virtual environment's, then .venv's, then python3]
    #[arg(long, value_name = "EXE")]
    pub python: Option<PathBuf>,
    /// CPU seconds after which one call counts as hung [default: 2 to check, 0.5 to discover]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    /// Let this target write files, start programs and use the network. Repeatable
    #[arg(long, value_name = "PATTERN")]
    pub allow: Vec<String>,
    /// Let every target do so, and the tests of a mutant write anywhere
    #[arg(long)]
    pub unconfined: bool,
    /// Do not run the project's tests and doctests
    #[arg(long)]
    pub no_tests: bool,
    #[arg(skip)]
    pub mutation: MutationOptions,
}

/// The options of a command that tries mutants.
#[derive(Args)]
pub struct Mutating {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    mutation: MutationOptions,
}

impl From<Mutating> for Options {
    fn from(both: Mutating) -> Self {
        Self { mutation: both.mutation, ..both.options }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Mutation")]
pub struct MutationOptions {
    /// What judges the mutants [default: whichever exist]
    #[arg(long)]
    pub by: Option<By>,
    /// Only these operators, separated by commas: conditional_boundary, negation, arithmetic_replacement,
    /// constant_replacement, return_value, statement_deletion, void_call_removal, unary_insertion,
    /// scalar_variable_replacement, regex. The start of a name will do
    #[arg(long, alias = "operator", value_name = "NAMES", value_delimiter = ',', value_parser = crate::settings::operator)]
    pub operators: Vec<Operator>,
    /// Only mutants on the lines that have changed since this git revision
    #[arg(long, value_name = "REV")]
    pub in_diff: Option<String>,
    /// Fail if a module scores lower than in this earlier result of --json
    #[arg(long, value_name = "RESULT")]
    pub baseline: Option<PathBuf>,
    /// Fail if the score is under this, given as 0.8, 80 or 80%
    #[arg(long, value_name = "SCORE", value_parser = crate::settings::share)]
    pub fail_under: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum By {
    Tests,
    Relations,
    Both,
}
