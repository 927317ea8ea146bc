//! Reads from a test's ending whether it failed, and how.

use covary_core::mutation::{Failure, FailureKind};
use covary_worker::{TestRun, describe_ending};

use super::programs::Kind;
use super::sources::Sources;

const MESSAGE_CHARACTERS: usize = 300;
/// What libtest says of a test that should panic.
const WRONG_PANIC: [&str; 2] = ["test did not panic as expected", "panic did not contain expected string"];

/// A library for snapshots or assertions has one of these in its message.
const CHECKING_WORDS: [&str; 2] = ["assert", "snapshot"];

/// `is_over` says whether it went past its limit on steps.
pub fn failure(test_run: &TestRun, kind: &Kind, is_over: bool, sources: &Sources) -> Option<Failure> {
    let should_panic = matches!(kind, Kind::Doctest { should_panic: true, .. });
    let (kind, message) = match test_run.status {
        Some(0) if should_panic => (FailureKind::Assertion, WRONG_PANIC[0].into()),
        Some(0) => return None,
        _ if is_over => (FailureKind::Endless, "it went on for 100 times its usual steps".into()),
        None => (FailureKind::Timeout, "it did not finish in time".into()),
        Some(_) if should_panic => return None,
        Some(status) => explain(&test_run.output, status, kind, sources),
    };
    let message = covary_guard::secrets::hide(&message).chars().take(MESSAGE_CHARACTERS).collect();
    Some(Failure { kind, message, position: None, place: None, brittle: None, repeats: false, passes: 0 })
}

fn explain(output: &str, status: i32, kind: &Kind, sources: &Sources) -> (FailureKind, String) {
    let is_signal = status & 0x7f != 0;
    if output.contains("has overflowed its stack") {
        return (FailureKind::Exception, "it overflowed its stack".into());
    } else if is_signal {
        return (FailureKind::Exception, format!("it {}", describe_ending(status)));
    } else if let Some(note) = WRONG_PANIC.iter().find(|note| output.contains(&format!("note: {note}"))) {
        return (FailureKind::Assertion, note.to_string());
    }
    // Earlier panics were caught, unless a later one only passes on that of another thread.
    let mut panics =
        output.rsplit(" panicked at ").take(output.matches(" panicked at ").count()).filter_map(panic);
    if let Some((file, line, message)) = panics.find(|(.., message)| !message.ends_with("Any { .. }")) {
        let is_doctest =
            matches!(kind, Kind::Doctest { .. }) && (file.starts_with("./") || file.contains("/rustdoctest"));
        // Only a dependency's files have full paths.
        let is_library_check =
            file.starts_with('/') && CHECKING_WORDS.iter().any(|word| message.to_lowercase().contains(word));
        let is_check = message.starts_with("assertion")
            || is_library_check
            || is_doctest
            || sources.is_test_code(file, line);
        return (if is_check { FailureKind::Assertion } else { FailureKind::Exception }, message);
    }
    match output.lines().rfind(|line| line.starts_with("Error: ")) {
        Some(returned) => (FailureKind::Assertion, returned.into()),
        None if matches!(kind, Kind::Whole) || output.contains("expect test failed") => {
            (FailureKind::Assertion, format!("it {}", describe_ending(status)))
        }
        None => (FailureKind::Exception, format!("it {}", describe_ending(status))),
    }
}

/// From a text such as `src/lib.rs:4:9:` with the message on the next lines.
fn panic(text: &str) -> Option<(&str, usize, String)> {
    let mut lines = text.lines();
    let mut place = lines.next()?.rsplitn(4, ':').skip(2);
    let line = place.next()?.parse().ok()?;
    let file = place.next()?;
    let message = lines.take_while(|line| !line.is_empty() && !line.starts_with("note: ")).take(3);
    Some((file, line, message.map(str::trim).collect::<Vec<_>>().join(", ")))
}
