//! Whether the drafts of an earlier run are still what this one would make.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use covary_core::catalog::{Catalog, TargetId};
use covary_core::law::{Law, Observed};
use covary_core::names::short_id;
use covary_core::value::{Call, Value, fingerprint};
use covary_files::json;
use covary_language::Context;
use serde::{Deserialize, Serialize};

use crate::boxes::Boxes;
use crate::endpoint::Route;

/// So many calls find, nineteen times in twenty, a change that touches a tenth of the answers.
const SAMPLED_CALLS: usize = 32;
/// The sample is saved at every checkpoint, so that of large answers is smaller.
const SAMPLE_BYTES: usize = 1 << 20;
const MIN_SAMPLED_CALLS: usize = 4;

/// Files that a black box is likely to be made of.
const PROGRAMS: [&str; 14] =
    ["py", "js", "mjs", "ts", "rb", "sh", "R", "jl", "jar", "pkl", "joblib", "onnx", "pt", "safetensors"];

/// Some of the answers that the drafts rest on, chosen evenly by a hash of their calls.
#[derive(Default, Serialize, Deserialize)]
pub struct AnswerSample(BTreeMap<u64, Answered>);

/// The values are JSON text, which keeps integers of any size.
#[derive(Serialize, Deserialize)]
struct Answered {
    target: TargetId,
    input: String,
    answer: String,
}

impl AnswerSample {
    pub fn offer(&mut self, seen: &Observed, catalog: &Catalog) {
        let (Some(target), [input], Some(answer)) = (seen.target, &seen.call.args[..], seen.outcome.value())
        else {
            return;
        };
        let rank = fingerprint(&seen.call);
        let is_outranked = self.is_full() && self.0.last_key_value().is_some_and(|(last, _)| rank >= *last);
        // A transformation need not give the same result twice.
        if is_outranked || catalog.targets[target].implicit {
            return;
        }
        let was_full = self.is_full();
        let answered = Answered { target, input: json::text(input), answer: json::text(answer) };
        if self.0.insert(rank, answered).is_none() && was_full {
            self.0.pop_last();
        }
    }

    fn is_full(&self) -> bool {
        let bytes = || self.0.values().map(|own| own.input.len() + own.answer.len()).sum::<usize>();
        self.0.len() >= SAMPLED_CALLS || self.0.len() >= MIN_SAMPLED_CALLS && bytes() > SAMPLE_BYTES
    }

    pub fn calls(&self, catalog: &Catalog) -> Vec<(Arc<Call>, Value)> {
        let parse = |text: &str| json::parse(text.as_bytes()).ok();
        let call = |own: &Answered| {
            let call = catalog.targets.get(own.target)?.call(&[Some(parse(&own.input)?)]);
            Some((Arc::new(call), parse(&own.answer)?))
        };
        self.0.values().filter_map(call).collect()
    }
}

/// Changes with the records, the relations, the seed, and the black boxes as far as files show them.
pub fn key(context: &Context, boxes: &Boxes, id: TargetId, laws: &[Law], variants: Option<u32>) -> String {
    let changed = |path: String| {
        context.folder.join(path).metadata().ok().filter(|about| about.is_file())?.modified().ok()
    };
    let nearby = ignore::WalkBuilder::new(&context.folder)
        .max_depth(Some(4))
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten();
    let is_program =
        |path: &PathBuf| path.extension().is_some_and(|own| PROGRAMS.iter().any(|known| own == *known));
    let nearby: Vec<_> = nearby
        .map(ignore::DirEntry::into_path)
        .filter(is_program)
        .map(|path| changed(path.display().to_string()))
        .collect();
    let programs = boxes.declared.iter().map(|own| {
        let files = if let Route::Command(words) = &own.route { words.clone() } else { vec![] };
        (
            &own.route,
            &own.wrapping,
            own.repeats,
            own.tolerance,
            files.into_iter().map(changed).collect::<Vec<_>>(),
        )
    });
    let laws: Vec<_> = laws
        .iter()
        .map(|law| (law.id(), &law.spec.name, law.spec.tolerance, law.spec.discard_refused))
        .collect();
    let settings = (env!("CARGO_PKG_VERSION"), nearby, context.settings.seed, variants);
    short_id(&[&format!(
        "{:?} {laws:?} {settings:?} {}",
        programs.collect::<Vec<_>>(),
        fingerprint(&boxes.samples[id].digests)
    )])
}
