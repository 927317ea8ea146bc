//! The black boxes, ready to be called, and an account of the calls afterwards.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use covary_blackbox::endpoint::{Config, Endpoint, Route};
use covary_blackbox::json;
use covary_blackbox::oracle::{BlackBox, Oracle, summary};
use covary_core::call::{Call, Outcome as Called};
use covary_core::document::Problem;
use covary_core::names::count;
use covary_core::records::digest;
use covary_core::target::TargetId;
use covary_guard::Permissions;
use covary_python::Interpreter;

use super::{Boxes, Declaration, retries_warning};
use crate::commands::Outcome;
use crate::exit::{Exit, Failure};
use crate::project::Project;
use crate::session::{clean_up_on_interrupt, no_room};
use crate::settings::FILE;

/// Seconds for one answer, unless the user says otherwise.
const TIMEOUT: f64 = 10.0;
/// Characters of an input that a warning shows.
const MAX_SHOWN: usize = 300;

pub struct Connection<'a> {
    boxes: &'a Boxes,
    oracle: Oracle,
    /// By target.
    caps: Vec<Vec<Arc<AtomicU64>>>,
}

impl<'a> Connection<'a> {
    /// Does `work`, and then adds to the outcome how the calls went. Only these targets, and the transformations,
    /// can be called.
    pub fn during<T>(
        project: &Project,
        boxes: &'a Boxes,
        ids: impl IntoIterator<Item = TargetId>,
        outcome: &mut Outcome,
        work: impl FnOnce(&mut Self, &mut Outcome) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        clean_up_on_interrupt(None).map_err(no_room)?;
        let ids: Vec<_> = ids.into_iter().collect();
        let settings = &project.settings;
        let cap = |most: u64| Arc::new(AtomicU64::new(most));
        let shared = settings.max_calls.map(cap);
        let caps_of = |own: &Declaration| shared.iter().cloned().chain(own.max_calls.map(cap)).collect();
        let caps: Vec<Vec<_>> = boxes.declared.iter().map(caps_of).collect();
        let mut open = BTreeMap::new();
        for (id, own) in boxes.declared.iter().enumerate().filter(|(id, _)| ids.contains(id)) {
            let black_box = BlackBox {
                endpoint: endpoint(project, own, caps[id].clone())?,
                repeats: own.repeats,
                is_transformation: own.is_transformation,
                refuses: if own.is_transformation { vec![] } else { boxes.catalog.errors.refusals.clone() },
                failures: vec![],
                failed: 0,
                refusals: None,
            };
            open.insert(own.name.as_str().into(), black_box);
        }
        let mut connection = Self { boxes, oracle: Oracle::new(open), caps };
        let result = work(&mut connection, outcome);
        connection.account(outcome);
        result
    }

    /// The oracle, for work on this target.
    pub fn to(&mut self, id: TargetId) -> &mut Oracle {
        self.oracle.caps.clone_from(&self.caps[id]);
        self.oracle.deadline = None;
        &mut self.oracle
    }

    fn account(&self, outcome: &mut Outcome) {
        for (id, declared) in self.boxes.declared.iter().enumerate() {
            let Some(own) = self.oracle.boxes.get(declared.name.as_str()) else { continue };
            let name = &declared.name;
            let calls = own.endpoint.calls();
            let warning =
                |message| Problem { line: Some(declared.line), fatal: false, ..Problem::new(FILE, message) };
            let problems = &mut outcome.document.problems;
            for (call, failure) in &own.failures {
                let (what, stderr) = summary(failure);
                let (input, line) = self.describe(id, call);
                let mut problem = Problem { stderr, ..warning(format!("`{name}` {what}")) };
                if let Some((file, line)) = declared.inputs.clone().zip(line) {
                    problem.file = file;
                    problem.line = Some(line);
                }
                problems.push(problem.help(Some(format!("it was sent {input}"))));
                if own.endpoint.given_up().is_some() {
                    break;
                }
            }
            if let Some(why) = own.endpoint.given_up() {
                let calls = count(calls as usize, "call");
                let mut message = format!("`{name}` kept failing, so Covary gave up after {calls}");
                // The failure that is shown above is the first, which need not be the one that ended the calls.
                if own.failures.len() > 1 {
                    message += &format!(": {}", summary(&Called::Unavailable(why.into())).0);
                }
                problems.push(warning(message));
                outcome.exit = outcome.exit.max(Exit::Inconclusive);
            } else if own.failed > own.failures.len() {
                problems.push(warning(format!("{} of `{name}` failed in all", count(own.failed, "call"))));
            }
            let retried = retries_warning(&format!("`{name}`"), &own.endpoint.retried());
            problems.extend(retried.map(|problem| warning(problem.message)));
            if own.endpoint.has_withheld_retry() {
                let message = format!(
                    "failed requests to `{name}` were not sent again, since they may have taken effect"
                );
                let help = "if sending one twice does no harm, set `idempotent = true`";
                problems.push(warning(message).help(Some(help.into())));
            }
            if let Some((first, refused)) = &own.refusals {
                problems.push(warning(format!(
                    "`{name}` refused {refused} of {}; at first it {}",
                    count(calls as usize, "call"),
                    summary(first).0
                )));
            }
            if own.endpoint.is_capped()
                || self.caps[id].iter().any(|cap| cap.load(std::sync::atomic::Ordering::Relaxed) == 0)
            {
                problems.push(warning(format!(
                    "the cap on calls was reached, after {} of `{name}`",
                    count(calls as usize, "call")
                )));
            }
            outcome.document.calls.insert(name.clone(), calls);
        }
    }

    /// What was sent, and its line if it is a record.
    fn describe(&self, id: TargetId, call: &Call) -> (String, Option<usize>) {
        let sent = call.args.iter().map(json::text).collect::<Vec<_>>().join(", ");
        let cut = sent.char_indices().nth(MAX_SHOWN).map(|(at, _)| format!("{}…", &sent[..at]));
        let line = call.args.first().and_then(|input| self.boxes.samples[id].lines.get(&digest(input)));
        (cut.unwrap_or(sent), line.copied())
    }
}

fn endpoint(project: &Project, own: &Declaration, caps: Vec<Arc<AtomicU64>>) -> Result<Endpoint, Failure> {
    let settings = &project.settings;
    let mut route = own.route.clone();
    if let Route::Function { python, .. } = &mut route {
        let scratch = tempfile::tempdir().map_err(crate::session::no_room)?;
        // A black box is the user's own command, which needs no guard.
        let permissions = Permissions { unconfined: true, ..Permissions::clone(&project.permissions) };
        let interpreter =
            Interpreter::find(settings.python.as_deref(), &project.folder, &permissions, scratch.path());
        *python = interpreter.map_err(|why| Failure::inconclusive(why, None))?.executable;
    }
    // A process that stays may hold a large model, or state.
    let jobs = if own.per_call || matches!(route, Route::Url { .. }) { settings.jobs } else { 1 };
    let timeout = project.options.timeout.or(own.timeout).or(settings.timeout).unwrap_or(TIMEOUT);
    let config = Config {
        route,
        folder: project.folder.clone(),
        per_call: own.per_call,
        timeout: Duration::from_secs_f64(timeout),
        retries: own.retries,
        idempotent: own.idempotent,
        rate: own.rate,
        jobs: own.jobs.unwrap_or(jobs),
        caps,
    };
    Endpoint::new(config).map_err(|why| {
        vec![Problem { line: Some(own.line), ..Problem::new(FILE, format!("`{}`: {why}", own.name)) }].into()
    })
}
