//! One instance as a line of JSON.

use covary_core::law::{Trial, Verdict};
use covary_core::records::FamilyEntry;
use covary_core::value::Value;
use covary_files::json;

use crate::data::Record;

pub struct Line<'a> {
    pub input: &'a Value,
    pub parent: &'a Record,
    pub family: &'a FamilyEntry,
    pub law: &'a str,
    /// The error is why the transformation had no value.
    pub trial: Result<&'a Trial, &'a str>,
}

impl Line<'_> {
    pub fn verdict(&self) -> Verdict {
        self.trial.map_or(Verdict::Undetermined, |trial| trial.verdict)
    }

    /// Replaces what `out` holds.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.clear();
        let mut add = |key: &str, value: Option<&Value>| {
            out.extend(if out.is_empty() { b"{\"" } else { b",\"" });
            out.extend(key.as_bytes());
            out.extend(b"\":");
            json::write(value.unwrap_or(&Value::None), out);
        };
        let trial = self.trial.ok();
        let calls = trial.iter().flat_map(|trial| trial.calls());
        let answer = calls
            .filter(|seen| seen.call.args.first() == Some(self.input))
            .find_map(|seen| seen.outcome.value());
        add("input", Some(self.input));
        add("answer", answer);
        add("parent", Some(&self.parent.value));
        add("parent_line", Some(&Value::int(self.parent.line)));
        add("transformation", Some(&Value::str(&self.family.name)));
        add("relation", self.family.harvest.as_ref().map(|harvest| Value::str(&harvest.relation)).as_ref());
        if self.verdict() != Verdict::Consistent {
            add("verdict", serde_json::json!(self.verdict()).as_str().map(Value::str).as_ref());
            add("law", Some(&Value::str(self.law)));
            add("expected", trial.and_then(|trial| trial.source.as_ref()));
            add("observed", trial.and_then(|trial| trial.follow_up.as_ref()));
            add("reason", self.reason().map(Value::str).as_ref());
        }
        out.extend(b"}\n");
    }

    fn reason(&self) -> Option<String> {
        let trial = match self.trial {
            Ok(trial) => trial,
            Err(why) => return Some(why.into()),
        };
        let Some(crash) = &trial.crash else { return trial.reason.clone() };
        let (what, stderr) = crash.outcome.summary();
        let stderr = stderr.map(|text| format!("; its stderr: {text}")).unwrap_or_default();
        Some(format!("the target {what}{stderr}"))
    }
}
