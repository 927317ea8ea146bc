//! The declared black boxes as a catalog, each with a sample of its records.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use covary_core::catalog::{Catalog, Errors, Module, Param, Target, Type};
use covary_core::document::Problem;
use covary_core::random::Rng;
use covary_core::records::POLICY;
use covary_core::value::place::digest;
use covary_core::value::print::{expr, shell_word};
use covary_core::value::{Call, Callee, Value};
use covary_files::{SETTINGS_FILE, json};
use covary_language::{InPlay, Settings};

use crate::data;
use crate::data::{Fault, Record};
use crate::declaration::Declaration;
use crate::endpoint::Route;

/// Records that are kept of one file, unless many more trials are asked for.
const SAMPLE: usize = 5000;
/// Bad rows of one file that are reported one by one.
const MAX_FAULTS: usize = 20;
const REFUSALS: [&str; 4] = ["ValueError", "TypeError", "HTTP400", "HTTP422"];

/// A target's id is its place in `declared`.
pub struct Boxes {
    pub catalog: Catalog,
    pub declared: Vec<Declaration>,
    pub samples: Vec<Sample>,
    pub problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Sample {
    /// The records that are not bad, with repeats.
    pub total: usize,
    /// By digest, the lines of those that were kept.
    pub lines: BTreeMap<u64, usize>,
    /// If they were asked for, the digests of all of them, in order.
    pub digests: Vec<u64>,
}

/// The bad rows of one file.
pub struct Faults<'a> {
    file: &'a str,
    first: Vec<Problem>,
    more: usize,
}

impl<'a> Faults<'a> {
    pub fn of(file: &'a str) -> Self {
        Self { file, first: vec![], more: 0 }
    }

    pub fn note(&mut self, Fault { line, message, help }: Fault) {
        if self.first.len() < MAX_FAULTS {
            self.first.push(Problem { line, help, ..Problem::new(self.file, message) });
        } else {
            self.more += 1;
        }
    }

    pub fn problems(mut self) -> Vec<Problem> {
        self.first.extend(
            (self.more > 0).then(|| Problem::new(self.file, format!("{} more rows are bad", self.more))),
        );
        self.first
    }
}

impl Boxes {
    /// No inputs are read yet.
    pub fn new(declared: Vec<Declaration>) -> Self {
        let errors = Errors { refusals: REFUSALS.map(Into::into).into(), ..Errors::default() };
        let mut catalog = Catalog::new("blackbox", errors);
        catalog.modules.insert(String::new(), Module { file: SETTINGS_FILE.into(), ..Module::default() });
        for own in &declared {
            let is_target = !own.is_transformation;
            catalog.add_target(Target {
                id: own.name.clone(),
                path: own.name.as_str().into(),
                file: if is_target { SETTINGS_FILE.into() } else { String::new() },
                line: own.line as u32,
                public: is_target,
                implicit: !is_target,
                loose_signature: !is_target,
                params: Vec::from_iter(is_target.then(|| Param::new("case", Type::Unknown))),
                policy: POLICY,
                tolerance: own.tolerance,
                sent: own.wrapping.fields(),
                ..Target::default()
            });
        }
        let samples = declared.iter().map(|_| Sample::default()).collect();
        Self { catalog, declared, samples, problems: vec![] }
    }

    pub fn read_inputs(&mut self, folder: &Path, settings: &Settings, in_play: &InPlay) {
        for &id in &in_play.owners {
            let own = &self.declared[id];
            let Some(file) = &own.inputs else { continue };
            let mut faults = Faults::of(file);
            let records = self.samples[id].take(
                &folder.join(file),
                own,
                settings,
                in_play.takes_every_input,
                &mut faults,
            );
            self.problems.extend(faults.problems());
            let target = &mut self.catalog.targets[id];
            if let Some((message, help)) = own.wrapping.fault(&records).filter(|_| !records.is_empty()) {
                target.obstacle = Some(message.clone());
                self.problems.push(Problem {
                    line: Some(own.line),
                    help,
                    ..Problem::new(SETTINGS_FILE, message)
                });
            } else if records.is_empty() {
                target.obstacle = Some(format!("no record could be read from {file}"));
            } else {
                target.params[0].usual = Some(Type::Choice(records));
            }
        }
        self.problems.dedup();
    }

    /// A shell command or Python that makes these calls.
    pub fn paste(&self, calls: &[Arc<Call>]) -> String {
        let line = |call: &Arc<Call>| {
            let Callee::Function(name) = &call.callee else { return None };
            let own = &self.declared[self.catalog.function(name)?];
            let [input] = &own.wrapping.request(&call.args).ok()?[..] else { return None };
            let sent = shell_word(&json::text(input));
            Some(match &own.route {
                Route::Command(words) => {
                    let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
                    format!("printf '%s\\n' {sent} | {}", words.join(" "))
                }
                // The URL may hold a key.
                Route::Url { .. } => format!("curl --json {sent} \"$URL\""),
                Route::Function { path, .. } => {
                    let (module, name) = path.split_once(':')?;
                    format!("import {module}; {module}.{name}({})", expr(input))
                }
            })
        };
        calls.iter().filter_map(line).collect::<Vec<_>>().join("; ")
    }
}

impl Sample {
    /// Different records, in an order that depends on the seed and not on the file's.
    fn take(
        &mut self,
        path: &Path,
        declared: &Declaration,
        settings: &Settings,
        with_digests: bool,
        faults: &mut Faults,
    ) -> Vec<Value> {
        let most = SAMPLE.max(10 * settings.trials.unwrap_or(0));
        let rng = Rng::new(settings.seed);
        let mut kept: BTreeMap<u64, (u64, Record)> = BTreeMap::new();
        let rows =
            data::read(path, &declared.layout).unwrap_or_else(|fault| Box::new([Err(fault)].into_iter()));
        for row in rows {
            let Some(record) = row.map_err(|fault| faults.note(fault)).ok() else { continue };
            let digest = digest(&record.value);
            self.total += 1;
            self.digests.extend(with_digests.then_some(digest));
            let rank = rng.fork(digest).bits();
            if kept.len() < most || kept.last_key_value().is_some_and(|(last, _)| rank < *last) {
                kept.entry(rank).or_insert((digest, record));
                if kept.len() > most {
                    kept.pop_last();
                }
            }
        }
        if kept.is_empty() && faults.first.is_empty() {
            faults.note(Fault { line: None, message: "the file has no records".into(), help: None });
        }
        self.lines = kept.values().map(|(digest, record)| (*digest, record.line)).collect();
        kept.into_values().map(|(_, record)| record.value).collect()
    }
}
