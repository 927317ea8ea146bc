//! Settings: flags first, then `covary.toml`, then the defaults.

use std::path::{Path, PathBuf};

use covary_core::check::Budget;
use covary_core::document::Problem;
use covary_core::gate::DEFAULT_TRIALS;
use covary_core::mutation::Operator;
use covary_core::names::did_you_mean;
use covary_guard::{Permissions, Server};
use covary_rust::cargo::Choice;

use crate::blackbox::Declaration;
use crate::cli::{Options, Strictness};
use crate::exit::Failure;
use crate::language::Language;
use crate::text_file::TextFile;
use crate::toml_input::{Field, Read, Source};

pub const FILE: &str = "covary.toml";
const KEYS: [&str; 26] = [
    "seed",
    "jobs",
    "trials",
    "language",
    "python",
    "timeout",
    "only",
    "exclude",
    "allow",
    "allow_write",
    "allow_read",
    "allow_network",
    "tests",
    "test_args",
    "keep_recorded_text",
    "operators",
    "fail_under",
    "fail_on_undetermined",
    "require_both_kinds",
    "max_calls",
    "packages",
    "features",
    "all_features",
    "default_features",
    "target",
    "transform",
];
/// However few trials a check is asked for, no law is admitted on fewer than this.
const MIN_GATE_TRIALS: usize = 1000;
pub const TIMEOUTS: std::ops::RangeInclusive<f64> = 0.05..=3600.0;

#[derive(Clone, Default)]
pub struct Settings {
    pub seed: u64,
    pub jobs: usize,
    pub trials: Option<usize>,
    pub language: Option<Language>,
    pub python: Option<PathBuf>,
    pub timeout: Option<f64>,
    pub only: Vec<String>,
    pub exclude: Vec<String>,
    pub allow: Vec<String>,
    /// Full paths, free of links.
    pub allow_write: Vec<PathBuf>,
    pub allow_read: Vec<PathBuf>,
    pub allow_network: Vec<Server>,
    pub unconfined: bool,
    pub test_args: Vec<String>,
    pub no_tests: bool,
    pub keep_recorded_text: bool,
    /// In their usual order.
    pub operators: Vec<Operator>,
    pub fail_under: Option<f64>,
    pub strictness: Strictness,
    pub max_calls: Option<u64>,
    pub cargo: Choice,
    /// The black boxes, and the user's transformations.
    pub declared: Vec<Declaration>,
}

impl Settings {
    pub fn load(folder: &Path, options: &Options) -> Result<Self, Failure> {
        let mut settings =
            Self { jobs: std::thread::available_parallelism().map_or(1, usize::from), ..Self::default() };
        if folder.join(FILE).exists() {
            let file = TextFile::read(&folder.join(FILE)).map_err(|why| vec![Problem::new(FILE, why)])?;
            let source = Source { name: FILE, text: &file.text };
            let document = source.parse().map_err(|problem| vec![*problem])?;
            let problems: Vec<_> = source
                .fields(document.as_table())
                .iter()
                .filter_map(|field| settings.set(field, folder).err().map(|problem| *problem))
                .collect();
            if !problems.is_empty() {
                return Err(problems.into());
            }
        }
        if options.timeout.is_some_and(|seconds| !TIMEOUTS.contains(&seconds)) {
            return Err(Failure::usage("--timeout must be from 0.05 to 3600 seconds", None));
        }
        let named = if options.mutation.operators.is_empty() {
            &settings.operators
        } else {
            &options.mutation.operators
        };
        let flagged = |flag: &str, paths: &[PathBuf]| {
            let real = paths.iter().map(|path| real_path(Path::new("."), path));
            real.collect::<Result<Vec<_>, _>>().map_err(|why| Failure::usage(format!("{flag}: {why}"), None))
        };
        Ok(Self {
            operators: Operator::ALL
                .into_iter()
                .filter(|operator| named.is_empty() || named.contains(operator))
                .collect(),
            fail_under: options.mutation.fail_under.or(settings.fail_under),
            strictness: Strictness {
                fail_on_undetermined: options.strictness.fail_on_undetermined
                    || settings.strictness.fail_on_undetermined,
                require_both_kinds: options.strictness.require_both_kinds
                    || settings.strictness.require_both_kinds,
            },
            max_calls: options.max_calls.or(settings.max_calls),
            cargo: Choice {
                packages: if options.package.is_empty() {
                    settings.cargo.packages
                } else {
                    options.package.clone()
                },
                features: [settings.cargo.features, options.features.clone()].concat(),
                all_features: options.all_features || settings.cargo.all_features,
                no_default_features: options.no_default_features || settings.cargo.no_default_features,
            },
            seed: options.seed.unwrap_or(settings.seed),
            jobs: options.jobs.map_or(settings.jobs, |jobs| jobs as usize),
            trials: options.trials.map(|trials| trials as usize).or(settings.trials),
            language: options.language.or(settings.language),
            python: options.python.clone().or(settings.python),
            timeout: options.timeout.or(settings.timeout),
            only: if options.only.is_empty() { settings.only } else { options.only.clone() },
            allow: [settings.allow, options.allow.clone()].concat(),
            allow_write: [settings.allow_write, flagged("--allow-write", &options.allow_write)?].concat(),
            allow_read: [settings.allow_read, flagged("--allow-read", &options.allow_read)?].concat(),
            allow_network: [settings.allow_network, options.allow_network.clone()].concat(),
            unconfined: options.unconfined,
            test_args: if options.test_args.is_empty() {
                settings.test_args
            } else {
                options.test_args.clone()
            },
            no_tests: options.no_tests || settings.no_tests,
            ..settings
        })
    }

    pub fn permissions(&self, folder: &Path) -> Permissions {
        Permissions {
            unconfined: self.unconfined,
            write: self.allow_write.clone(),
            read: self.allow_read.clone(),
            network: self.allow_network.clone(),
            ..Permissions::new(folder)
        }
    }

    pub fn has_black_boxes(&self) -> bool {
        self.declared.iter().any(|own| !own.is_transformation)
    }

    pub fn gate_budget(&self) -> Budget {
        Budget {
            seed: self.seed,
            trials: self.trials.map_or(DEFAULT_TRIALS, |trials| trials.max(MIN_GATE_TRIALS)),
        }
    }

    fn set(&mut self, field: &Field, folder: &Path) -> Read<()> {
        let patterns = || field.texts().map(|texts| texts.into_iter().map(str::to_owned).collect());
        let paths = || {
            let real = field.texts()?.into_iter().map(|path| real_path(folder, Path::new(path)));
            real.collect::<Result<Vec<_>, _>>().map_err(|why| field.error(why))
        };
        match field.key {
            "seed" => self.seed = field.whole(0..=i64::MAX as u64)?,
            "jobs" => self.jobs = field.whole(1..=1024)? as usize,
            "trials" => self.trials = Some(field.whole(1..=100_000_000)? as usize),
            "language" => {
                let named = clap::ValueEnum::from_str(field.text()?, true);
                self.language = Some(
                    named
                        .map_err(|_| field.error("`language` must be \"python\", \"csharp\" or \"rust\""))?,
                )
            }
            "python" => {
                self.python = Some(field.text().map(|program| {
                    if program.contains('/') { folder.join(program) } else { program.into() }
                })?)
            }
            "timeout" if TIMEOUTS.contains(&field.amount()?) => self.timeout = Some(field.amount()?),
            "timeout" => return Err(field.error("`timeout` must be from 0.05 to 3600 seconds")),
            "only" => self.only = patterns()?,
            "exclude" => self.exclude = patterns()?,
            "allow" => self.allow = patterns()?,
            "allow_write" => self.allow_write = paths()?,
            "allow_read" => self.allow_read = paths()?,
            "allow_network" => {
                let servers = field.texts()?.into_iter().map(str::parse::<Server>);
                self.allow_network = servers.collect::<Result<_, _>>().map_err(|why| field.error(why))?
            }
            "test_args" => self.test_args = patterns()?,
            "tests" => self.no_tests = !field.flag()?,
            "keep_recorded_text" => self.keep_recorded_text = field.flag()?,
            "operators" => {
                self.operators = field
                    .texts()?
                    .into_iter()
                    .map(operator)
                    .collect::<Result<_, _>>()
                    .map_err(|why| field.error(why))?
            }
            "fail_under" => {
                let text =
                    field.text().map(str::to_owned).or(field.amount().map(|amount| amount.to_string()))?;
                self.fail_under = Some(share(&text).map_err(|why| field.error(why))?)
            }
            "fail_on_undetermined" => self.strictness.fail_on_undetermined = field.flag()?,
            "require_both_kinds" => self.strictness.require_both_kinds = field.flag()?,
            "max_calls" => self.max_calls = Some(field.whole(0..=i64::MAX as u64)?),
            "packages" => self.cargo.packages = patterns()?,
            "features" => self.cargo.features = patterns()?,
            "all_features" => self.cargo.all_features = field.flag()?,
            "default_features" => self.cargo.no_default_features = !field.flag()?,
            "target" | "transform" => Declaration::read_all(field, &mut self.declared)?,
            _ => return Err(field.unknown_key(&KEYS)),
        }
        Ok(())
    }
}

/// It may start with `~`. Its last part need not exist yet.
fn real_path(base: &Path, path: &Path) -> Result<PathBuf, String> {
    let in_home = path.strip_prefix("~").ok().zip(std::env::home_dir());
    let full = in_home.map_or(base.join(path), |(inside, home)| home.join(inside));
    let to_come = |error| {
        let parent = full.parent().and_then(|parent| parent.canonicalize().ok());
        parent.zip(full.file_name()).map(|(parent, name)| parent.join(name)).ok_or(error)
    };
    full.canonicalize().or_else(to_come).map_err(|error| format!("cannot open `{}`: {error}", path.display()))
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
