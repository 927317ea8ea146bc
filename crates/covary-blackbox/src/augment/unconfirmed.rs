//! The instances on which the target breaks a relation that the user holds to be true, with their parents' labels.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use covary_core::value::Value;
use covary_core::value::place::Place;
use covary_files::json;

use super::drafts::lines;

const KEPT: [&str; 6] = ["input", "answer", "parent", "parent_line", "transformation", "relation"];

/// Makes a draft of them from that of the rejected ones, and counts them. `assumed` holds the ids of those relations.
pub fn draft(rejected: &Path, assumed: &[String]) -> io::Result<(PathBuf, usize)> {
    let path = rejected.with_file_name("unconfirmed.jsonl");
    let mut out = BufWriter::new(File::create(&path)?);
    let mut count = 0;
    for line in lines(rejected)? {
        let instance = json::parse(&line?).map_err(|invalid| io::Error::other(invalid.why))?;
        let part = |path: &str| Place::parse(path).get(&instance).cloned();
        let is_assumed = assumed.iter().any(|id| part("relation") == Some(Value::str(id)));
        if is_assumed && part("verdict") == Some(Value::str("false_invariance")) {
            // A label that the data gives is worth more than the target's answer to the parent.
            let label = part("parent.label").filter(|own| *own != Value::None).or(part("expected"));
            let notes = [("label", label), ("confirmed", Some(Value::Bool(false)))];
            let entries = KEPT.map(|key| (key, part(key))).into_iter().chain(notes);
            let entries = entries.map(|(key, value)| (Value::str(key), value.unwrap_or(Value::None)));
            writeln!(out, "{}", json::text(&Value::dict(entries)))?;
            count += 1;
        }
    }
    out.flush()?;
    Ok((path, count))
}
