//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use covary_core::adequacy::{AdequacyEntry, Criterion};
use covary_core::document::Origin;
use covary_core::mutation::Operator;
use covary_guard::Server;

use crate::sharding::{ShardNumber, part};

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
    /// Check the saved relations, discover new ones, try mutants, score adequacy, and write a summary and an HTML report
    Run(Running),
    /// List the targets, and why some cannot be called. It runs the tests, under the guard, for example inputs
    Scan(Options),
    /// Propose relations, gate them by execution, and save the admitted ones
    Discover(Discovering),
    /// Run the saved relations: the command for CI
    Check(Checking),
    /// Measure what the tests and the relations would catch, by changing the code in small ways
    Mutate(Mutating),
    /// Score how thoroughly the relations exercise the code, say what is missing, and build the smallest suite
    Adequacy(Assessing),
    /// Transform a black box's inputs by its relations, and write the instances that it confirms
    Augment(Augmenting),
    /// Classify responses that were recorded elsewhere
    Audit(Auditing),
    /// Write the relations as the language's own tests, which need no Covary
    Export(Exporting),
    /// Merge saved results or shards, and render them as HTML, JUnit, SARIF, Stryker's JSON or Markdown
    Report(Reporting),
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
    /// Print a script that completes Covary's commands and flags in a shell
    Completions { shell: clap_complete::Shell },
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
    /// The language to test [default: C# in a Unity project, else the one with more source files]
    #[arg(long)]
    pub language: Option<crate::language::Language>,
    /// The interpreter [default: the active virtual environment's, then .venv's, then python3]
    #[arg(long, value_name = "EXE")]
    pub python: Option<PathBuf>,
    /// CPU seconds after which one call counts as hung [default: 2 to check, 0.5 to discover; for a black box,
    /// 10 by the clock]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    /// Let this target write files, start programs and use the network. Repeatable
    #[arg(long, value_name = "PATTERN")]
    pub allow: Vec<String>,
    /// Let the tests write in this real folder. Mutants may destroy what it holds. Repeatable
    #[arg(long, value_name = "DIR")]
    pub allow_write: Vec<PathBuf>,
    /// Let the code read this hidden or git-ignored file or folder. Repeatable
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    /// Let the tests reach this server, which they did not start. Mutants may destroy its data. Repeatable
    #[arg(long, value_name = "HOST:PORT")]
    pub allow_network: Vec<Server>,
    /// Run targets, tests and build scripts with no guard at all
    #[arg(long)]
    pub unconfined: bool,
    /// Do not run the project's tests and doctests
    #[arg(long)]
    pub no_tests: bool,
    /// The most calls to make of black boxes, repeats and retries included
    #[arg(long, value_name = "N")]
    pub max_calls: Option<u64>,
    #[command(flatten)]
    pub strictness: Strictness,
    /// Rust: only this package of the workspace. Repeatable
    #[arg(short, long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Rust: switch on these features, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub features: Vec<String>,
    /// Rust: switch on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Rust: leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// For the test runner, as in `-- tests/unit -m "not slow"`
    #[arg(last = true, value_name = "ARGS")]
    pub test_args: Vec<String>,
    #[arg(skip)]
    pub shard: Option<ShardNumber>,
    #[arg(skip)]
    pub from_shards: Vec<PathBuf>,
    #[arg(skip)]
    pub export_to: PathBuf,
    #[arg(skip)]
    pub augment: AugmentOptions,
    #[arg(skip)]
    pub mutation: MutationOptions,
    #[arg(skip)]
    pub model: ModelOptions,
    #[arg(skip)]
    pub adequacy: AdequacyOptions,
}

#[derive(Args, Clone, Copy, Debug, Default)]
pub struct Strictness {
    /// Fail if any trial is undetermined
    #[arg(long)]
    pub fail_on_undetermined: bool,
    /// Fail unless there are relations of both kinds: what must not move the answer, and what must
    #[arg(long)]
    pub require_both_kinds: bool,
}

#[derive(Args)]
pub struct Checking {
    #[command(flatten)]
    options: Options,
    /// Only part I of N, counting from 1. `covary report` merges the parts
    #[arg(long, value_name = "I/N", value_parser = part)]
    shard: Option<ShardNumber>,
}

impl From<Checking> for Options {
    fn from(both: Checking) -> Self {
        Self { shard: both.shard, ..both.options }
    }
}

#[derive(Args)]
pub struct Exporting {
    #[command(flatten)]
    options: Options,
    /// The folder for the tests
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Build the suite only for these: statement, branch, i-choice, i-choice-pair, io-ctf [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = criterion)]
    criterion: Vec<Criterion>,
    /// Relations that one source input needs to meet a requirement [default: 3, and 2 for io-ctf]
    #[arg(short, long = "k", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    k: Option<u32>,
}

impl From<Exporting> for Options {
    fn from(both: Exporting) -> Self {
        let adequacy = AdequacyOptions { criterion: both.criterion, k: both.k, ..AdequacyOptions::default() };
        Self { export_to: both.out, adequacy, ..both.options }
    }
}

#[derive(Args)]
pub struct Reporting {
    /// Results that --json printed or .covary/ holds, or a project folder [default: the latest in .covary/]
    #[arg(value_name = "RESULT")]
    pub results: Vec<PathBuf>,
    /// [default: as the name of --out suggests, or else text]
    #[arg(long, value_name = "F")]
    pub format: Option<Format>,
    /// Write to this file, and not to stdout
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Print the merged result document
    #[arg(long)]
    pub json: bool,
    /// The folder that holds the source [default: the one whose .covary/ has the first result, or else this one]
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Fail if a module's mutation score is lower than in this earlier result
    #[arg(long, value_name = "RESULT")]
    pub baseline: Option<PathBuf>,
    /// Fail if the mutation score is under this, given as 0.8, 80 or 80%
    #[arg(long, value_name = "SCORE", value_parser = crate::settings::share)]
    pub fail_under: Option<f64>,
    /// A script may pass these to every command. They change nothing here.
    #[arg(long, hide = true)]
    seed: Option<u64>,
    #[arg(long, hide = true)]
    jobs: Option<u64>,
    #[arg(long, hide = true)]
    python: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Html,
    Junit,
    Sarif,
    Stryker,
    Markdown,
}

#[derive(Args)]
pub struct Augmenting {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    augment: AugmentOptions,
}

impl From<Augmenting> for Options {
    fn from(both: Augmenting) -> Self {
        Self { augment: both.augment, ..both.options }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Augmentation")]
pub struct AugmentOptions {
    /// Where the admitted instances go: JSON Lines, or by its name .json, .csv or .tsv
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Where the rejected ones go [default: beside it, with .rejected in the name]
    #[arg(long, value_name = "FILE")]
    pub rejected: Option<PathBuf>,
    /// Instances for each record and relation [default: 1, or one for each of a few choices]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub variants: Option<u32>,
}

#[derive(Args)]
pub struct Auditing {
    /// JSON Lines or a table, with family, expect (invariant, increase or decrease), source and follow_up
    pub file: PathBuf,
    /// Print the result document instead of a summary
    #[arg(long)]
    pub json: bool,
    /// Numbers that differ by no more than this are equal
    #[arg(long, value_name = "X", value_parser = amount)]
    pub tolerance: Option<f64>,
    /// A table's decimal mark, `.` or `,` [default: as its numbers show]
    #[arg(long, value_name = "MARK", value_parser = crate::blackbox::decimal)]
    pub decimal: Option<char>,
    /// A table's delimiter, such as `;` or `tab` [default: as its rows show]
    #[arg(long, value_name = "MARK", value_parser = crate::blackbox::delimiter)]
    pub delimiter: Option<u8>,
    /// A script may pass these to every command. They change nothing here.
    #[arg(long, hide = true)]
    seed: Option<u64>,
    #[arg(long, hide = true)]
    jobs: Option<u64>,
    #[command(flatten)]
    pub strictness: Strictness,
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|x: &f64| x.is_finite() && *x >= 0.0)
        .ok_or("expected a number that is not negative")
}

/// The options of a command that proposes relations.
#[derive(Args)]
pub struct Discovering {
    #[command(flatten)]
    options: Options,
    /// Only part I of N, counting from 1. It saves no relation
    #[arg(long, value_name = "I/N", value_parser = part, conflicts_with = "model")]
    shard: Option<ShardNumber>,
    /// Only save the relations that these results of --shard hold
    #[arg(long, value_name = "RESULT", num_args = 1.., conflicts_with_all = ["shard", "model"])]
    pub from_shards: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
}

impl From<Discovering> for Options {
    fn from(both: Discovering) -> Self {
        Self { model: both.model, shard: both.shard, from_shards: both.from_shards, ..both.options }
    }
}

#[derive(Args)]
pub struct Running {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    mutation: MutationOptions,
}

impl From<Running> for Options {
    fn from(all: Running) -> Self {
        Self { mutation: all.mutation, model: all.model, ..all.options }
    }
}

/// The options of a command that tries mutants.
#[derive(Args)]
pub struct Mutating {
    #[command(flatten)]
    options: Options,
    /// Only part I of N, counting from 1. `covary report` merges the parts, and takes the baseline
    #[arg(long, value_name = "I/N", value_parser = part, conflicts_with = "baseline")]
    shard: Option<ShardNumber>,
    #[command(flatten)]
    mutation: MutationOptions,
}

impl From<Mutating> for Options {
    fn from(both: Mutating) -> Self {
        Self { mutation: both.mutation, shard: both.shard, ..both.options }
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
    /// Only mutants on the lines that have changed since this git revision, and those that weakened tests reached
    #[arg(long, value_name = "REV")]
    pub in_diff: Option<String>,
    /// Fail if a module scores lower than in this earlier result of --json
    #[arg(long, value_name = "RESULT")]
    pub baseline: Option<PathBuf>,
    /// Fail if the score is under this, given as 0.8, 80 or 80%
    #[arg(long, value_name = "SCORE", value_parser = crate::settings::share)]
    pub fail_under: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum By {
    Tests,
    Relations,
    Both,
}

/// None of these is a setting, since a repository must not be able to say where its user's key is sent.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Language model")]
pub struct ModelOptions {
    /// Also ask this model for relations. A key, if the server wants one, comes from COVARY_API_KEY
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub model: Option<String>,
    /// Its OpenAI-compatible server, such as http://localhost:11434/v1. Parts of your source are sent there
    #[arg(long, value_name = "URL", requires = "model")]
    pub model_url: Option<String>,
    /// The model that judges the debates [default: the same]
    #[arg(long, value_name = "NAME", requires = "model")]
    pub judge_model: Option<String>,
    /// The judge's server [default: the same]
    #[arg(long, value_name = "URL", requires = "model")]
    pub judge_url: Option<String>,
    /// What the model is shown: a0 the signature, a1 flat facts, a2 layered facts [default: a0,a1,a2]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "model", value_parser = context)]
    pub context: Vec<Origin>,
    /// Send nothing, and write the pending requests here in the OpenAI Batch format
    #[arg(long, value_name = "FILE", requires = "model")]
    pub batch_out: Option<PathBuf>,
    /// Take the results of a batch. Repeatable
    #[arg(long, value_name = "FILE", requires = "model")]
    pub batch_in: Vec<PathBuf>,
    /// The most requests to send, retries included, or to write to a batch
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "model")]
    pub max_requests: u32,
    /// Requests under way at once
    #[arg(long, value_name = "N", default_value_t = 4, requires = "model", value_parser = clap::value_parser!(u32).range(1..=256))]
    pub model_jobs: u32,
    /// How long to wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = 600, requires = "model", value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub model_timeout: u64,
    /// The size that a context is cut to
    #[arg(long, value_name = "N", default_value_t = 1400, requires = "model", value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    pub context_tokens: u32,
    /// The most that a model may write in one reply. A reasoning model needs several times the default
    #[arg(long, value_name = "N", default_value_t = 1024, requires = "model", value_parser = clap::value_parser!(u32).range(16..=1_000_000))]
    pub reply_tokens: u32,
}

fn context(name: &str) -> Result<Origin, &'static str> {
    Origin::context(name).ok_or("the contexts are a0, a1 and a2")
}

#[derive(Args)]
pub struct Assessing {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    adequacy: AdequacyOptions,
}

impl From<Assessing> for Options {
    fn from(both: Assessing) -> Self {
        Self { adequacy: both.adequacy, ..both.options }
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Adequacy")]
pub struct AdequacyOptions {
    /// Only these: statement, branch, i-choice, i-choice-pair, io-ctf [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = criterion)]
    pub criterion: Vec<Criterion>,
    /// Relations that one source input needs to meet a requirement [default: 3, and 2 for io-ctf]
    #[arg(short, long = "k", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub k: Option<u32>,
    /// Count relations once if they relate their outputs alike
    #[arg(long)]
    pub distinct_outputs: bool,
    /// Fail if a score is under this, given as 0.8, 80 or 80%
    #[arg(long, value_name = "SCORE", value_parser = crate::settings::share)]
    pub fail_under: Option<f64>,
    /// Build the suite for this score [default: the score of all the trials]
    #[arg(long, value_name = "SCORE", value_parser = crate::settings::share)]
    pub reach: Option<f64>,
    /// Measure whether suites of higher adequacy kill more mutants than random suites of their size
    #[arg(long)]
    pub study: bool,
    /// Score coverage that was collected elsewhere, instead of a project
    #[arg(long, value_name = "FILE", conflicts_with_all = ["study", "only"])]
    pub matrix: Option<PathBuf>,
}

impl AdequacyOptions {
    pub fn k_for(&self, criterion: Criterion) -> usize {
        self.k.map_or(criterion.default_k(), |k| k as usize)
    }

    /// `entry` with what these options say about it.
    pub fn stamp(&self, entry: AdequacyEntry) -> AdequacyEntry {
        AdequacyEntry { distinct_outputs: self.distinct_outputs, fail_under: self.fail_under, ..entry }
    }
}

fn criterion(name: &str) -> Result<Criterion, String> {
    let wanted = name.trim().to_lowercase().replace('_', "-");
    let found = Criterion::ALL.into_iter().find(|criterion| criterion.name() == wanted);
    found.ok_or_else(|| format!("the criteria are {}", Criterion::ALL.map(Criterion::name).join(", ")))
}
