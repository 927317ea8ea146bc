//! Has workers write assertions about a call, and try them on the original and on a mutant.

use std::time::Duration;

use covary_core::catalog::Catalog;
use covary_core::export::Written;
use covary_core::mutation::{Difference, Inventory};
use covary_core::value::Call;
use covary_language::{Assertion, Search};
use covary_worker::{Caller, Request, WorkerError};
use serde::{Deserialize, Serialize};

use crate::files::Files;
use crate::paste::in_steps;

/// CPU seconds for one question: about a mutant, and about an exported test.
const SECONDS: u64 = 5;
const TEST_SECONDS: u64 = 10;

#[derive(Clone, Serialize)]
#[serde(rename_all = "lowercase")]
enum Question {
    /// For assertions about what a call gives or leaves.
    Results(Vec<String>, String, Option<String>),
    /// For assertions about what it warns of and prints.
    Asides(Vec<String>, String),
    /// For what each of several calls warns of and prints.
    Listen(Vec<Question>),
    /// For those of the assertions that pass, and for those that fail.
    Confirm(Vec<String>),
    Refute(Vec<String>),
}

#[derive(Serialize)]
struct Ask {
    assertion: Question,
    seconds: u64,
}

#[derive(Deserialize)]
struct Assertions {
    assertions: Vec<String>,
}

impl Request for Ask {
    type Answer = Assertions;
    const PATIENCE: Duration = Duration::from_secs(2 * TEST_SECONDS);
}

fn ask(caller: &mut dyn Caller, question: Question) -> Result<Vec<String>, WorkerError> {
    Ok(caller.ask(&Ask { assertion: question, seconds: SECONDS })?.assertions)
}

fn about(call: &Call, of_results: bool, catalog: &Catalog) -> Question {
    let (lines, made, changed) = in_steps(call, catalog);
    if of_results { Question::Results(lines, made, changed) } else { Question::Asides(lines, made) }
}

/// Whether code passes as a test.
pub fn passes(code: String, caller: &mut dyn Caller) -> Written<()> {
    match caller.ask(&Ask { assertion: Question::Confirm(vec![code]), seconds: TEST_SECONDS }) {
        Ok(passed) if !passed.assertions.is_empty() => Ok(()),
        Ok(_) => {
            Err("it fails as a test, since Python alone does not see the results as the law does".into())
        }
        Err(error) => Err(format!("as a test, {error}")),
    }
}

/// Where no result differs, what is warned of or printed may.
pub fn assertion(
    mut search: Search,
    difference: Option<Difference>,
    inventory: &Inventory,
    catalog: &Catalog,
    files: &Files,
) -> Result<Option<Assertion>, WorkerError> {
    let of_results = difference.is_some();
    let may_talk = || {
        [&inventory.mutants[search.mutant].entry.file, &search.target.file]
            .iter()
            .any(|file| files.may_talk(file))
    };
    let difference =
        if !of_results && may_talk() { overhear(&mut search, inventory, catalog)? } else { difference };
    let Some(difference) = difference else { return Ok(None) };
    let Search { mutant, seeker, on_mutant, on_original, .. } = search;

    let mut units = on_mutant.entered();
    on_original.choose(None, 0).map_err(WorkerError::unready)?;
    let claims = ask(on_original, about(&difference.call, of_results, catalog))?;
    units.extend(on_original.entered());
    if claims.is_empty() {
        return Ok(None);
    }
    // What holds in only one of two processes rests on the clock, on chance or on hashes.
    on_mutant.choose(None, 0).map_err(WorkerError::unready)?;
    let claims = ask(on_mutant, Question::Confirm(claims))?;
    if !seeker.choose(inventory, mutant, on_mutant).map_err(WorkerError::unready)? {
        return Ok(None);
    }
    Ok(ask(on_mutant, Question::Refute(claims))?.pop().map(|text| Assertion { difference, text, units }))
}

fn overhear(
    search: &mut Search,
    inventory: &Inventory,
    catalog: &Catalog,
) -> Result<Option<Difference>, WorkerError> {
    let calls = search.seeker.lookalikes(inventory, search.mutant);
    if calls.is_empty() {
        return Ok(None);
    }
    let question = Question::Listen(calls.iter().map(|own| about(&own.call, false, catalog)).collect());
    let heard = ask(search.on_original, question.clone())?.into_iter().zip(ask(search.on_mutant, question)?);
    Ok(calls.into_iter().zip(heard).find_map(|(call, (before, after))| (before != after).then_some(call)))
}
