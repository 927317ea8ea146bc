//! The command line.

use std::io::Read;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use covary_core::adequacy::Criterion;
use covary_core::document::Problem;
use covary_engine::{
    AdequacyOptions, ModelOptions, MutationOptions, Options, ShardNumber, TryOptions, criterion, part, share,
};
use covary_files::TextFile;
use covary_guard::Server;
use covary_language::{AugmentOptions, Error, Strictness, TimeBudget};

use crate::languages::{AuditFlags, IgnoredFlags, LanguageFlags};
use crate::words::Words;

const MAX_PIPED: u64 = 16 << 20;

/// Finds and checks metamorphic relations in code whose right answer is hard to write down.
#[derive(Parser)]
#[command(
    name = "covary",
    version,
    after_help = "Exit codes: 0 nothing failed, 1 a relation is violated, a difference is found or a threshold is missed, 2 bad usage or a bad file, 3 nothing could be concluded."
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
    Scan(CommonFlags),
    /// Propose relations, gate them by execution, and save the admitted ones
    Discover(Discovering),
    /// Run the saved relations: the command for CI
    Check(Checking),
    /// Run laws that are in no file, and save them only if asked
    Try(Trying),
    /// Show what a change did to behaviour, by calling the working tree and an earlier version on the same inputs
    Diff(Comparing),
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
        #[command(flatten)]
        languages: LanguageFlags,
    },
    /// Dismiss a suspect, retire a relation, or record that a mutant changes nothing, in covary-relations/
    Ignore {
        /// Ids from a report, or their first few characters
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
        /// The reason, for whoever reads the file
        #[arg(long, value_name = "TEXT")]
        why: String,
        /// The project folder
        #[arg(long, value_name = "DIR", default_value = ".")]
        project: PathBuf,
        #[command(flatten)]
        languages: LanguageFlags,
    },
    /// Print a script that completes Covary's commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of the result document
    #[command(hide = true)]
    Schema,
}

#[derive(Args, Clone, Default)]
pub struct CommonFlags {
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
    /// Trials for each relation [default: 500 to check one, and 700 to 3500 by its risk to admit one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    pub trials: Option<u64>,
    #[command(flatten)]
    pub languages: LanguageFlags,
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
    #[command(flatten)]
    pub strictness: StrictnessFlags,
    /// For the test runner, as in `-- tests/unit -m "not slow"`
    #[arg(last = true, value_name = "ARGS")]
    pub test_args: Vec<String>,
    #[arg(skip)]
    pub budget: Option<TimeBudget>,
}

impl CommonFlags {
    /// Those that bear on what `check` does.
    pub fn for_replay(&self) -> Vec<String> {
        let mut words = Words::default();
        words.add("--trials", self.trials);
        words.add("--timeout", self.timeout);
        words.add("--allow", &self.allow);
        words.add("--allow-read", self.allow_read.iter().map(|path| path.display()));
        words.switch("--unconfined", self.unconfined);
        [words.0, self.languages.for_replay()].concat()
    }
}

#[derive(Args, Clone, Copy, Default)]
pub struct StrictnessFlags {
    /// Fail if any trial is undetermined
    #[arg(long)]
    pub fail_on_undetermined: bool,
    /// Fail unless there are relations of both kinds: what must not move the answer, and what must
    #[arg(long)]
    pub require_both_kinds: bool,
}

impl From<StrictnessFlags> for Strictness {
    fn from(StrictnessFlags { fail_on_undetermined, require_both_kinds }: StrictnessFlags) -> Self {
        Self { fail_on_undetermined, require_both_kinds }
    }
}

#[derive(Args)]
pub struct Checking {
    #[command(flatten)]
    common: CommonFlags,
    /// Only part I of N, counting from 1. `covary report` merges the parts
    #[arg(long, value_name = "I/N", value_parser = part)]
    shard: Option<ShardNumber>,
}

impl Checking {
    pub fn split(self) -> (CommonFlags, Options) {
        (self.common, Options { shard: self.shard, ..Options::default() })
    }
}

#[derive(Args)]
#[command(mut_arg("path", |path| path.long("project").value_name("DIR")))]
pub struct Trying {
    #[command(flatten)]
    laws: TryOptions,
    #[command(flatten)]
    common: CommonFlags,
}

impl Trying {
    pub fn split(mut self) -> Result<(CommonFlags, Options), Error> {
        if let Some(path) = &self.laws.file {
            let is_piped = path.as_os_str() == "-";
            let name = if is_piped { "<stdin>".into() } else { path.display().to_string() };
            let piped = || {
                std::io::read_to_string(std::io::stdin().take(MAX_PIPED)).map_err(|error| error.to_string())
            };
            let text = if is_piped { piped() } else { TextFile::read(path).map(|file| file.text) };
            self.laws.text = Some((name.clone(), text.map_err(|why| vec![Problem::new(&name, why)])?));
        }
        Ok((self.common, Options { trying: self.laws, ..Options::default() }))
    }
}

#[derive(Args)]
pub struct Comparing {
    /// A git revision, or a folder that holds the other version
    base: String,
    #[command(flatten)]
    common: CommonFlags,
    /// Start no new work after this long, as in 90s or 5m; or none [default: none]
    #[arg(long, value_name = "TIME")]
    budget: Option<TimeBudget>,
}

impl Comparing {
    pub fn split(self) -> (CommonFlags, Options) {
        (
            CommonFlags { budget: self.budget, ..self.common },
            Options { base: self.base, ..Options::default() },
        )
    }
}

#[derive(Args)]
pub struct Exporting {
    #[command(flatten)]
    common: CommonFlags,
    /// The folder for the tests
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Build the suite only for these: statement, branch, i-choice, i-choice-pair, io-ctf
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = criterion, default_value = "statement,branch")]
    criterion: Vec<Criterion>,
    /// Relations that one source input needs to meet a requirement [default: 3, and 2 for io-ctf]
    #[arg(short, long = "k", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    k: Option<u32>,
}

impl Exporting {
    pub fn split(self) -> (CommonFlags, Options) {
        let adequacy = AdequacyOptions { criterion: self.criterion, k: self.k, ..AdequacyOptions::default() };
        (self.common, Options { export_to: self.out, adequacy, ..Options::default() })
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
    #[arg(long, value_name = "SCORE", value_parser = share)]
    pub fail_under: Option<f64>,
    /// A script may pass these to every command. They change nothing here.
    #[arg(long, hide = true)]
    seed: Option<u64>,
    #[arg(long, hide = true)]
    jobs: Option<u64>,
    #[command(flatten)]
    ignored: IgnoredFlags,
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
    common: CommonFlags,
    /// Where the admitted instances go: JSON Lines, or by its name .json, .csv or .tsv
    #[arg(help_heading = "Augmentation", long, value_name = "FILE")]
    out: PathBuf,
    /// Where the rejected ones go [default: beside it, with .rejected in the name]
    #[arg(help_heading = "Augmentation", long, value_name = "FILE")]
    rejected: Option<PathBuf>,
    /// Instances for each record and relation [default: 1, or one for each of a few choices]
    #[arg(help_heading = "Augmentation", long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    variants: Option<u32>,
}

impl Augmenting {
    pub fn split(self) -> (CommonFlags, Options) {
        let augment = AugmentOptions {
            out: self.out,
            rejected: self.rejected,
            variants: self.variants,
            assumed: vec![],
        };
        (self.common, Options { augment, ..Options::default() })
    }
}

#[derive(Args)]
pub struct Auditing {
    #[command(flatten)]
    pub audit: AuditFlags,
    /// Print the result document instead of a summary
    #[arg(long)]
    pub json: bool,
    /// A script may pass these to every command. They change nothing here.
    #[arg(long, hide = true)]
    seed: Option<u64>,
    #[arg(long, hide = true)]
    jobs: Option<u64>,
    #[command(flatten)]
    pub strictness: StrictnessFlags,
}

/// The options of a command that proposes relations.
#[derive(Args)]
pub struct Discovering {
    #[command(flatten)]
    common: CommonFlags,
    /// Start no new work after this long, as in 90s or 5m; or none. The same command goes on from there
    /// [default: none]
    #[arg(long, value_name = "TIME")]
    budget: Option<TimeBudget>,
    /// Only part I of N, counting from 1. It saves no relation
    #[arg(long, value_name = "I/N", value_parser = part, conflicts_with = "model")]
    shard: Option<ShardNumber>,
    /// Only save the relations that these results of --shard hold
    #[arg(long, value_name = "RESULT", num_args = 1.., conflicts_with_all = ["shard", "model"])]
    from_shards: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelOptions,
}

impl Discovering {
    pub fn split(self) -> (CommonFlags, Options) {
        (
            CommonFlags { budget: self.budget, ..self.common },
            Options {
                model: self.model,
                shard: self.shard,
                from_shards: self.from_shards,
                ..Options::default()
            },
        )
    }
}

#[derive(Args)]
pub struct Running {
    #[command(flatten)]
    common: CommonFlags,
    /// Start no new work after this long, as in 90s or 5m; or none. The same command goes on from there
    /// [default: 5m, or none with --fail-under or --baseline]
    #[arg(long, value_name = "TIME")]
    budget: Option<TimeBudget>,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    mutation: MutationOptions,
}

impl Running {
    pub fn split(self) -> (CommonFlags, Options) {
        (
            CommonFlags { budget: self.budget, ..self.common },
            Options { mutation: self.mutation, model: self.model, ..Options::default() },
        )
    }
}

/// The options of a command that tries mutants.
#[derive(Args)]
pub struct Mutating {
    #[command(flatten)]
    common: CommonFlags,
    /// Start no new work after this long, as in 90s or 5m; or none. The same command goes on from there
    /// [default: none]
    #[arg(long, value_name = "TIME")]
    budget: Option<TimeBudget>,
    /// Only part I of N, counting from 1. `covary report` merges the parts, and takes the baseline
    #[arg(long, value_name = "I/N", value_parser = part, conflicts_with = "baseline")]
    shard: Option<ShardNumber>,
    #[command(flatten)]
    mutation: MutationOptions,
}

impl Mutating {
    pub fn split(self) -> (CommonFlags, Options) {
        (
            CommonFlags { budget: self.budget, ..self.common },
            Options { mutation: self.mutation, shard: self.shard, ..Options::default() },
        )
    }
}

#[derive(Args)]
pub struct Assessing {
    #[command(flatten)]
    common: CommonFlags,
    #[command(flatten)]
    adequacy: AdequacyOptions,
}

impl Assessing {
    pub fn split(self) -> (CommonFlags, Options) {
        (self.common, Options { adequacy: self.adequacy, ..Options::default() })
    }
}
