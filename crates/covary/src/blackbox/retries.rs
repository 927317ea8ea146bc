//! Puts in the result the failures that another try hid.

use std::collections::BTreeMap;

use covary_core::document::Problem;
use covary_core::names::count;

/// `retried` has a count for each cause.
pub fn retries_warning(who: &str, retried: &BTreeMap<String, usize>) -> Option<Problem> {
    if retried.is_empty() {
        return None;
    }
    let total = count(retried.values().sum(), "time");
    let causes: Vec<String> = retried.iter().map(|(cause, tries)| format!("{cause}: {tries}")).collect();
    let message = format!("{who} failed {total} and was tried again ({})", causes.join(", "));
    Some(Problem { fatal: false, ..Problem::new("", message) })
}
