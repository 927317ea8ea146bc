//! Which choices, pairs and complete frames are requirements. One is dropped only on evidence that no source input can
//! have it, and never because none did.

use std::collections::{BTreeMap, BTreeSet};

use super::partition::{Frame, Partition};
use crate::document::adequacy::Criterion;

/// Inputs made for a combination, all of which the target must refuse before that counts as infeasible.
pub const REFUSALS: usize = 10;

/// What became of the inputs with one combination of choices.
#[derive(Default)]
pub struct Record {
    pub accepted: bool,
    pub refused: usize,
    /// The complete frames of those that were accepted.
    outcomes: BTreeSet<Frame>,
}

pub struct Requirements {
    criterion: Criterion,
    pub records: BTreeMap<Frame, Record>,
}

impl Requirements {
    pub fn new(criterion: Criterion) -> Self {
        Self { criterion, records: BTreeMap::new() }
    }

    pub fn criterion(&self) -> Criterion {
        self.criterion
    }

    /// Notes an input that the target accepted, or else refused.
    pub fn note(&mut self, partition: &Partition, frame: &Frame, accepted: bool) {
        for part in partition.parts(self.criterion, frame) {
            let record = self.records.entry(part).or_default();
            record.accepted |= accepted;
            record.refused += usize::from(!accepted);
            if accepted && self.criterion == Criterion::IoCtf {
                record.outcomes.insert(partition.complete(frame));
            }
        }
    }

    /// Those of which it is not yet known whether the target takes them.
    pub fn open(&self, partition: &Partition) -> Vec<Frame> {
        let is_open = |frame: &Frame| {
            self.records.get(frame).is_none_or(|record| !record.accepted && record.refused < REFUSALS)
        };
        partition.possible(self.criterion).into_iter().filter(is_open).collect()
    }

    /// The requirements, and the combinations that were refused.
    pub fn settle(&self, partition: &Partition) -> (Vec<Frame>, Vec<Frame>) {
        let mut required = Vec::new();
        let mut refused = Vec::new();
        let nothing = Record::default();
        for frame in partition.possible(self.criterion) {
            let record = self.records.get(&frame).unwrap_or(&nothing);
            // A user who declares a choice wants it tested.
            let is_wanted = self.criterion == Criterion::IChoice && partition.is_declared(frame[0].0);
            if !record.accepted && record.refused >= REFUSALS && !is_wanted {
                refused.push(frame);
                continue;
            }
            match partition.with_declared_outputs(&frame).filter(|_| self.criterion == Criterion::IoCtf) {
                Some(frames) => required.extend(frames),
                // Whatever its output may be, a frame that nothing has reached is at least one requirement.
                None if record.outcomes.is_empty() => required.push(frame),
                None => required.extend(record.outcomes.iter().cloned()),
            }
        }
        (required, refused)
    }
}

pub fn describe(frame: &Frame) -> String {
    frame.iter().map(|(_, choice)| &**choice).collect::<Vec<_>>().join(", ")
}

/// How it was decided for this criterion. `unframed` is the number of targets with more categories than frames hold.
pub fn method(criterion: Criterion, unframed: usize) -> String {
    let usual = format!(
        "counts if values of the parameters' types have it, unless a constraint forbids it or the target refused \
         {REFUSALS} inputs made for it and took none"
    );
    match criterion {
        Criterion::Statement | Criterion::Branch => {
            "Every one in a target counts, whether or not any input can reach it".into()
        }
        Criterion::IChoice => format!("A declared choice always counts. A derived one {usual}"),
        Criterion::IChoicePair => format!("A pair {usual}"),
        Criterion::IoCtf => format!(
            "A combination of input choices {usual}. It counts once with each declared output, or else with each that \
             a separate search observed, and once if none was{}",
            match unframed {
                0 => String::new(),
                some => format!(
                    ". For {}, frames hold only the first categories",
                    crate::names::count(some, "target")
                ),
            }
        ),
        Criterion::Matrix => "Every requirement that the file lists counts".into(),
    }
}
