//! What a command is asked to do, beyond the settings.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use covary_core::adequacy::{AdequacyEntry, Criterion};
use covary_core::document::{Claim, Origin};
use covary_core::mutation::{MutantEntry, Operator};
use covary_core::names::did_you_mean;
use covary_language::AugmentOptions;

const MAX_SHARDS: usize = 10_000;

#[derive(Clone, Default)]
pub struct Options {
    /// The project or the file, as the user named it.
    pub path: PathBuf,
    /// The flags that `check` needs in order to repeat this command's trials.
    pub replay_flags: Vec<String>,
    /// Stands for the options of the languages, which all the shards of a run must share.
    pub language_options: String,
    pub shard: Option<ShardNumber>,
    pub from_shards: Vec<PathBuf>,
    pub export_to: PathBuf,
    /// For `diff`, a git revision or a folder.
    pub base: String,
    pub augment: AugmentOptions,
    pub mutation: MutationOptions,
    pub model: ModelOptions,
    pub adequacy: AdequacyOptions,
    pub trying: TryOptions,
    pub ignoring: Ignoring,
}

/// What `ignore` is to dismiss, and why.
#[derive(Clone, Default)]
pub struct Ignoring {
    pub why: String,
    pub suspects: Vec<Claim>,
    pub relations: Vec<Claim>,
    pub mutants: Vec<MutantEntry>,
}

#[derive(Args, Clone, Default)]
pub struct TryOptions {
    /// Such as 'decode(encode(x)) == x'
    #[arg(value_name = "LAW", required_unless_present = "file")]
    pub laws: Vec<String>,
    /// Where their names are looked up [default: the one module that defines what a law calls]
    #[arg(long, value_name = "M")]
    pub module: Option<String>,
    /// The type of a variable, as in 'xs: list[int]', for each law that has it. Repeatable
    #[arg(long, value_name = "NAME: TYPE")]
    pub given: Vec<String>,
    /// A condition on the variables, for every law
    #[arg(long, value_name = "CONDITION")]
    pub when: Option<String>,
    /// Try the laws of this relation file, which may lie anywhere. `-` is the standard input
    #[arg(long, value_name = "F")]
    pub file: Option<PathBuf>,
    /// Add the laws that hold to covary-relations/
    #[arg(long)]
    pub save: bool,
    /// The name and the text of that file.
    #[arg(skip)]
    pub text: Option<(String, String)>,
}

#[derive(Clone, Copy)]
pub struct ShardNumber {
    pub index: usize,
    pub count: usize,
}

pub fn part(text: &str) -> Result<ShardNumber, String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let fits = |(index, count): &(usize, usize)| (1..=*count).contains(index) && *count <= MAX_SHARDS;
    let (index, count) = numbers
        .filter(fits)
        .ok_or(format!("expected I/N, with I from 1 to N, and N at most {MAX_SHARDS}"))?;
    Ok(ShardNumber { index, count })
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
    #[arg(long, alias = "operator", value_name = "NAMES", value_delimiter = ',', value_parser = operator)]
    pub operators: Vec<Operator>,
    /// Only mutants on the lines that have changed since this git revision, and those that weakened tests reached
    #[arg(long, value_name = "REV")]
    pub in_diff: Option<String>,
    /// Fail if a module scores lower than in this earlier result of --json
    #[arg(long, value_name = "RESULT")]
    pub baseline: Option<PathBuf>,
    /// Fail if the score is under this, given as 0.8, 80 or 80%
    #[arg(long, value_name = "SCORE", value_parser = share)]
    pub fail_under: Option<f64>,
    /// Only the mutant whose id starts so, whatever else is selected. Repeatable
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub mutant: Vec<String>,
    /// No mutants in calls of this function, such as 'metrics.*'. Repeatable
    #[arg(long, value_name = "PATTERN")]
    pub skip_call: Vec<String>,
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
    /// The model that reads the suspects and judges the debates [default: the same]
    #[arg(long, value_name = "NAME", requires = "model")]
    pub judge_model: Option<String>,
    /// The judge's server [default: the same]
    #[arg(long, value_name = "URL", requires = "model")]
    pub judge_url: Option<String>,
    /// What the model is shown: a0 the signature, a1 flat facts, a2 layered facts, a3 the source, with its types,
    /// calls and siblings. Only the first three are asked about targets that cannot be called [default: a3]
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
    /// The most that a model may write in one reply. [default: 1024, and more for a model that spends it on reasoning]
    #[arg(long, value_name = "N", requires = "model", value_parser = clap::value_parser!(u32).range(16..=1_000_000))]
    pub reply_tokens: Option<u32>,
}

impl ModelOptions {
    /// The generator's and the judge's.
    pub fn names(&self) -> [&str; 2] {
        let generator = self.model.as_deref().unwrap_or_default();
        [generator, self.judge_model.as_deref().unwrap_or(generator)]
    }
}

fn context(name: &str) -> Result<Origin, &'static str> {
    Origin::context(name).ok_or("the contexts are a0, a1, a2 and a3")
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
    #[arg(long, value_name = "SCORE", value_parser = share)]
    pub fail_under: Option<f64>,
    /// Build the suite for this score [default: the score of all the trials]
    #[arg(long, value_name = "SCORE", value_parser = share)]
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

pub fn criterion(name: &str) -> Result<Criterion, String> {
    let wanted = name.trim().to_lowercase().replace('_', "-");
    let found = Criterion::ALL.into_iter().find(|criterion| criterion.name() == wanted);
    found.ok_or_else(|| format!("the criteria are {}", Criterion::ALL.map(Criterion::name).join(", ")))
}

/// The one operator whose name has a word that starts with `text`.
pub fn operator(text: &str) -> Result<Operator, String> {
    let start = format!("_{}", text.trim().to_lowercase().replace(['-', ' '], "_"));
    let names = Operator::ALL.map(Operator::name);
    match Operator::ALL
        .into_iter()
        .filter(|operator| format!("_{}", operator.name()).contains(&start))
        .collect::<Vec<_>>()[..]
    {
        [only] => Ok(only),
        _ => {
            let help = did_you_mean(&start[1..], names)
                .unwrap_or_else(|| format!("the operators are {}", names.join(", ")));
            Err(format!("`{text}` does not name one operator; {help}"))
        }
    }
}

/// A number up to 1 is a share, and a larger one a percentage.
pub fn share(text: &str) -> Result<f64, String> {
    let percentage = text.trim().strip_suffix('%');
    let number =
        percentage.unwrap_or(text).trim().parse::<f64>().ok().filter(|number| (0.0..=100.0).contains(number));
    let number = number.ok_or("a score is from 0 to 1, or a percentage up to 100")?;
    Ok(if percentage.is_some() || number > 1.0 { number / 100.0 } else { number })
}
