//! Settings: flags first, then `covary.toml`, then the defaults.

use std::path::{Path, PathBuf};

use covary_core::document::Problem;
use covary_core::mutation::Operator;
use covary_engine::{MutationOptions, operator, share};
use covary_files::toml::{Field, Read, Source};
use covary_files::{SETTINGS_FILE, TextFile};
use covary_guard::Server;
use covary_language::{Error, Settings, TIMEOUTS};

use crate::cli::CommonFlags;
use crate::languages::{self, LanguageSettings};

const KEYS: [&str; 20] = [
    "seed",
    "jobs",
    "trials",
    "language",
    "timeout",
    "budget",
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
    "skip_calls",
    "fail_under",
    "fail_on_undetermined",
    "require_both_kinds",
];

pub fn load(
    folder: &Path,
    flags: &CommonFlags,
    mutation: &MutationOptions,
) -> Result<(Settings, LanguageSettings), Error> {
    let (mut settings, mut of_languages) = read(folder)?;
    apply(&mut settings, flags)?;
    of_languages.apply(&flags.languages, flags.timeout);
    let named = if mutation.operators.is_empty() { &settings.operators } else { &mutation.operators };
    settings.operators =
        Operator::ALL.into_iter().filter(|operator| named.is_empty() || named.contains(operator)).collect();
    settings.skip_calls.extend_from_slice(&mutation.skip_call);
    settings.fail_under = mutation.fail_under.or(settings.fail_under);
    Ok((settings, of_languages))
}

fn read(folder: &Path) -> Result<(Settings, LanguageSettings), Vec<Problem>> {
    let mut settings =
        Settings { jobs: std::thread::available_parallelism().map_or(1, usize::from), ..Settings::default() };
    let mut of_languages = LanguageSettings::default();
    let path = folder.join(SETTINGS_FILE);
    if !path.exists() {
        return Ok((settings, of_languages));
    }
    let file = TextFile::read(&path).map_err(|why| vec![Problem::new(SETTINGS_FILE, why)])?;
    let source = Source { name: SETTINGS_FILE, text: &file.text };
    let document = source.parse().map_err(|problem| vec![*problem])?;
    let mut problems = Vec::new();
    for field in source.fields(document.as_table()) {
        let result = if languages::KEYS.contains(&field.key) {
            of_languages.set(&field, folder)
        } else {
            set(&mut settings, &field, folder)
        };
        problems.extend(result.err().map(|problem| *problem));
    }
    if problems.is_empty() { Ok((settings, of_languages)) } else { Err(problems) }
}

fn set(settings: &mut Settings, field: &Field, folder: &Path) -> Read<()> {
    let paths = || each(field, |path| real_path(folder, Path::new(path)));
    match field.key {
        "seed" => settings.seed = field.whole(0..=i64::MAX as u64)?,
        "jobs" => settings.jobs = field.whole(1..=1024)? as usize,
        "trials" => settings.trials = Some(field.whole(1..=100_000_000)? as usize),
        "language" => {
            let name = field.text()?.to_lowercase();
            if !languages::names().contains(&&*name) {
                return Err(
                    field.error(format!("`language` must be one of {}", languages::names().join(", ")))
                );
            }
            settings.language = Some(name);
        }
        "timeout" if TIMEOUTS.contains(&field.amount()?) => settings.timeout = Some(field.amount()?),
        "timeout" => return Err(field.error("`timeout` must be from 0.05 to 3600 seconds")),
        "budget" => settings.budget = Some(field.text()?.parse().map_err(|why: &str| field.error(why))?),
        "only" => settings.only = field.strings()?,
        "exclude" => settings.exclude = field.strings()?,
        "allow" => settings.allow = field.strings()?,
        "allow_write" => settings.allow_write = paths()?,
        "allow_read" => settings.allow_read = paths()?,
        "allow_network" => settings.allow_network = each(field, str::parse::<Server>)?,
        "test_args" => settings.test_args = field.strings()?,
        "tests" => settings.no_tests = !field.flag()?,
        "keep_recorded_text" => settings.keep_recorded_text = field.flag()?,
        "operators" => settings.operators = each(field, operator)?,
        "skip_calls" => settings.skip_calls = field.strings()?,
        "fail_under" => {
            let text = field.text().map(str::to_owned).or(field.amount().map(|amount| amount.to_string()))?;
            settings.fail_under = Some(share(&text).map_err(|why| field.error(why))?);
        }
        "fail_on_undetermined" => settings.strictness.fail_on_undetermined = field.flag()?,
        "require_both_kinds" => settings.strictness.require_both_kinds = field.flag()?,
        _ => return Err(field.unknown_key(&[&KEYS[..], &languages::KEYS].concat())),
    }
    Ok(())
}

fn each<T, E: Into<String>>(field: &Field, parse: impl Fn(&str) -> Result<T, E>) -> Read<Vec<T>> {
    field.texts()?.into_iter().map(|text| parse(text).map_err(|why| field.error(why))).collect()
}

fn apply(settings: &mut Settings, flags: &CommonFlags) -> Result<(), Error> {
    if flags.timeout.is_some_and(|seconds| !TIMEOUTS.contains(&seconds)) {
        return Err(Error::usage("--timeout must be from 0.05 to 3600 seconds", None));
    }
    let real_paths = |flag: &str, paths: &[PathBuf]| {
        let real = paths.iter().map(|path| real_path(Path::new("."), path));
        real.collect::<Result<Vec<_>, _>>().map_err(|why| Error::usage(format!("{flag}: {why}"), None))
    };
    settings.seed = flags.seed.unwrap_or(settings.seed);
    settings.jobs = flags.jobs.map_or(settings.jobs, |jobs| jobs as usize);
    settings.trials = flags.trials.map(|trials| trials as usize).or(settings.trials);
    settings.language = flags.languages.language.clone().or(settings.language.take());
    settings.timeout = flags.timeout.or(settings.timeout);
    settings.budget = flags.budget.or(settings.budget);
    if !flags.only.is_empty() {
        settings.only.clone_from(&flags.only);
    }
    if !flags.test_args.is_empty() {
        settings.test_args.clone_from(&flags.test_args);
    }
    settings.allow.extend_from_slice(&flags.allow);
    settings.allow_write.extend(real_paths("--allow-write", &flags.allow_write)?);
    settings.allow_read.extend(real_paths("--allow-read", &flags.allow_read)?);
    settings.allow_network.extend_from_slice(&flags.allow_network);
    settings.unconfined = flags.unconfined;
    settings.no_tests |= flags.no_tests;
    settings.strictness.fail_on_undetermined |= flags.strictness.fail_on_undetermined;
    settings.strictness.require_both_kinds |= flags.strictness.require_both_kinds;
    Ok(())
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
