//! The registry of languages, with the flags and settings that only one of them has. No other file names a language.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use clap::builder::PossibleValuesParser;
use covary_blackbox::data::Layout;
use covary_blackbox::{BlackBoxes, Declaration, Terms, decimal, delimiter};
use covary_csharp::Csharp;
use covary_files::toml::{Field, Read};
use covary_language::{Error, Events, Language};
use covary_python::Python;
use covary_rust::Rust;

use crate::words::Words;

/// Each stands for a whole project, where a report needs a file to point at.
pub const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "Cargo.toml", "ProjectSettings/ProjectVersion.txt"];
pub const KEYS: [&str; 8] = [
    "python",
    "max_calls",
    "packages",
    "features",
    "all_features",
    "default_features",
    "target",
    "transform",
];

#[derive(Default)]
pub struct LanguageSettings {
    python: Python,
    rust: Rust,
    declared: Vec<Declaration>,
    max_calls: Option<u64>,
    /// The flag's, which takes the place of each black box's own.
    timeout: Option<f64>,
}

/// With no options set.
pub fn all() -> Vec<Box<dyn Language>> {
    LanguageSettings::default().registry()
}

/// Those that `--language` takes.
pub fn names() -> Vec<&'static str> {
    all().iter().filter(|language| language.extension().is_some()).map(|language| language.name()).collect()
}

impl LanguageSettings {
    /// Of the languages that a project has as much of, the first is taken.
    pub fn registry(self) -> Vec<Box<dyn Language>> {
        let python = self.python.clone();
        let terms = Terms {
            max_calls: self.max_calls,
            timeout: self.timeout,
            interpreter: Arc::new(move |context| python.executable(context)),
        };
        vec![
            Box::new(self.python),
            Box::new(Csharp),
            Box::new(self.rust),
            Box::new(BlackBoxes { declared: self.declared, terms }),
        ]
    }

    /// The field has one of the [`KEYS`].
    pub fn set(&mut self, field: &Field, folder: &Path) -> Read<()> {
        let cargo = &mut self.rust.choice;
        match field.key {
            "python" => {
                let program = field.text()?;
                self.python.interpreter =
                    Some(if program.contains('/') { folder.join(program) } else { program.into() });
            }
            "max_calls" => self.max_calls = Some(field.whole(0..=i64::MAX as u64)?),
            "packages" => cargo.packages = field.strings()?,
            "features" => cargo.features = field.strings()?,
            "all_features" => cargo.all_features = field.flag()?,
            "default_features" => cargo.no_default_features = !field.flag()?,
            _ => Declaration::read_all(field, &mut self.declared)?,
        }
        Ok(())
    }

    pub fn apply(&mut self, flags: &LanguageFlags, timeout: Option<f64>) {
        self.python.interpreter = flags.python.clone().or(self.python.interpreter.take());
        self.max_calls = flags.max_calls.or(self.max_calls);
        self.timeout = timeout;
        let cargo = &mut self.rust.choice;
        if !flags.package.is_empty() {
            cargo.packages.clone_from(&flags.package);
        }
        cargo.features.extend_from_slice(&flags.features);
        cargo.all_features |= flags.all_features;
        cargo.no_default_features |= flags.no_default_features;
    }

    pub fn shared_by_shards(&self) -> String {
        format!("{:?}", self.rust.choice)
    }
}

#[derive(Args, Clone, Default)]
pub struct LanguageFlags {
    /// The language to test [default: C# in a Unity project, else the one with more source files]
    #[arg(long, value_parser = PossibleValuesParser::new(names()))]
    pub language: Option<String>,
    /// The interpreter [default: the active virtual environment's, then .venv's, then python3]
    #[arg(long, value_name = "EXE")]
    python: Option<PathBuf>,
    /// The most calls to make of black boxes, repeats and retries included
    #[arg(long, value_name = "N")]
    max_calls: Option<u64>,
    /// Rust: only this package of the workspace. Repeatable
    #[arg(short, long, value_name = "NAME")]
    package: Vec<String>,
    /// Rust: switch on these features, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// Rust: switch on every feature
    #[arg(long)]
    all_features: bool,
    /// Rust: leave the default features off
    #[arg(long)]
    no_default_features: bool,
}

impl LanguageFlags {
    pub fn for_replay(&self) -> Vec<String> {
        let mut words = Words::default();
        words.add("--max-calls", self.max_calls);
        words.add("--python", self.python.iter().map(|path| path.display()));
        words.add("--language", &self.language);
        words.add("--package", &self.package);
        words.add("--features", &self.features);
        words.switch("--all-features", self.all_features);
        words.switch("--no-default-features", self.no_default_features);
        words.0
    }
}

// A script may pass these to every command, also to one that runs no code.
#[derive(Args)]
pub struct IgnoredFlags {
    #[arg(long, hide = true)]
    python: Option<PathBuf>,
}

#[derive(Args)]
pub struct AuditFlags {
    /// JSON Lines or a table, with family, expect (invariant, increase or decrease), source and follow_up
    file: PathBuf,
    /// Numbers that differ by no more than this are equal
    #[arg(long, value_name = "X", value_parser = amount)]
    tolerance: Option<f64>,
    /// A table's decimal mark, `.` or `,` [default: as its numbers show]
    #[arg(long, value_name = "MARK", value_parser = decimal)]
    decimal: Option<char>,
    /// A table's delimiter, such as `;` or `tab` [default: as its rows show]
    #[arg(long, value_name = "MARK", value_parser = delimiter)]
    delimiter: Option<u8>,
}

impl AuditFlags {
    pub fn run(&self, events: &Events) -> Result<(), Error> {
        let layout = Layout { delimiter: self.delimiter, decimal: self.decimal, ..Layout::default() };
        covary_blackbox::audit(&self.file, layout, self.tolerance, events)
    }
}

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|x: &f64| x.is_finite() && *x >= 0.0)
        .ok_or("expected a number that is not negative")
}
