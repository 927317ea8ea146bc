//! Judges the records batch by batch, and adds their instances to the drafts.

use std::io;
use std::time::{Duration, Instant};

use covary_core::catalog::Catalog;
use covary_core::law::{Discard, Law, Observed, Trial, Verdict};
use covary_core::records::{Admission, Augmenter, FamilyEntry, Instance};
use covary_core::runner::Runner;
use covary_core::value::Value;
use covary_language::Progress;

use super::drafts::Drafts;
use super::line::Line;
use crate::data::Record;
use crate::oracle::Oracle;

/// A batch is this many trials at most, and is kept to about this long, which is the most that an interrupt loses.
const MAX_BATCH: usize = 2048;
const BATCH_TIME: Duration = Duration::from_millis(400);

/// A record, and what was made of it.
struct Judged {
    record: Record,
    instances: Vec<Instance>,
    digests: Vec<u64>,
}

impl Judged {
    fn calls(&self) -> impl Iterator<Item = &Observed> {
        let trials = self.instances.iter().filter_map(|instance| match &instance.fate {
            Admission::Judged(trial) => Some(trial),
            _ => None,
        });
        trials.flat_map(|trial| trial.calls())
    }

    fn has_answer(&self) -> bool {
        self.calls().any(|seen| seen.outcome.value().is_some())
    }

    fn has_failure(&self) -> bool {
        self.instances.iter().any(|instance| matches!(instance.fate, Admission::Failed(_)))
            || self.calls().any(|seen| seen.outcome.value().is_none())
    }

    fn is_capped(&self) -> bool {
        self.instances.iter().any(|instance| matches!(instance.fate, Admission::Discarded(Discard::Capped)))
    }
}

pub struct Batches<'a> {
    catalog: &'a Catalog,
    laws: &'a [Law],
    drafts: &'a mut Drafts,
    text: Vec<u8>,
}

impl<'a> Batches<'a> {
    pub fn new(catalog: &'a Catalog, laws: &'a [Law], drafts: &'a mut Drafts) -> Self {
        Self { catalog, laws, drafts, text: Vec::new() }
    }

    /// It says whether it came to the end of the records.
    pub fn run(
        &mut self,
        mut augmenter: Augmenter,
        mut records: impl Iterator<Item = Record>,
        progress: &Progress,
        oracle: &mut Oracle,
    ) -> io::Result<bool> {
        let trials = augmenter.trials_per_record();
        let mut size = 1;
        // A failure may be the start of an outage, and no fault of the record's. So records wait here from the
        // first failure on, until the target answers again.
        let mut waiting: Vec<Judged> = Vec::new();
        oracle.is_streaming = true;
        loop {
            let start = Instant::now();
            let affordable = oracle.allowance().map_or(usize::MAX, |left| left as usize / (2 * trials + 2));
            let batch: Vec<Record> = records.by_ref().take(size.min(affordable).max(1)).collect();
            if batch.is_empty() {
                return self.file(waiting).map(|()| true);
            }
            let results =
                augmenter.run(&batch.iter().map(|record| &record.value).collect::<Vec<_>>(), oracle);
            let judged = |(record, (instances, digests))| Judged { record, instances, digests };
            let earlier = waiting.len();
            waiting.extend(batch.into_iter().zip(results).map(judged));

            let has_recovered = waiting[earlier..].iter().any(Judged::has_answer);
            let settled = if has_recovered { earlier } else { 0 };
            let first =
                |test: fn(&Judged) -> bool| waiting[settled..].iter().position(test).map(|at| settled + at);
            let capped = first(Judged::is_capped);
            let is_at_cap = capped.is_some() && !oracle.has_given_up();
            let failed = if is_at_cap { None } else { first(Judged::has_failure) };
            let ready = capped.into_iter().chain(failed).min().unwrap_or(waiting.len());
            self.drafts.progress.noise = self.drafts.progress.noise.take().or(augmenter.noise());
            self.file(waiting.drain(..ready))?;
            if capped.is_some() || oracle.has_given_up() && !waiting.is_empty() {
                return Ok(false);
            }
            progress.set(self.drafts.progress.records);
            size = if start.elapsed() < BATCH_TIME { 2 * size } else { size / 2 }
                .clamp(1, MAX_BATCH.div_ceil(trials.max(1)));
        }
    }

    fn file(&mut self, records: impl IntoIterator<Item = Judged>) -> io::Result<()> {
        for judged in records {
            self.file_instances(&judged.record, &judged.instances)?;
            judged.calls().for_each(|seen| self.drafts.progress.answers.offer(seen, self.catalog));
            self.drafts.remember(&judged.digests)?;
            self.drafts.progress.records += 1;
        }
        self.drafts.checkpoint()
    }

    fn file_instances(&mut self, parent: &Record, instances: &[Instance]) -> io::Result<()> {
        let mut outcomes: Vec<(usize, Option<&Value>)> = Vec::new();
        let violates =
            |own: &Instance| matches!(&own.fate, Admission::Judged(trial) if trial.verdict.violates());
        let refuted: Vec<&Value> =
            instances.iter().filter(|own| violates(own)).flat_map(|own| &own.inputs).collect();
        for instance in instances {
            // What one relation confirms and another refutes is rejected, under the one that it breaks.
            let is_covered = !violates(instance)
                && (instance.is_shared || instance.inputs.iter().any(|input| refuted.contains(&input)));
            let FamilyEntry { trials, harvest: Some(harvest), .. } =
                &mut self.drafts.progress.families[instance.family]
            else {
                continue;
            };
            harvest.duplicates += instance.duplicates;
            match &instance.fate {
                _ if is_covered => harvest.duplicates += instance.inputs.len(),
                Admission::Duplicate => {}
                Admission::Discarded(_) => harvest.discarded += 1,
                Admission::Failed(why) => {
                    trials.add(Verdict::Undetermined);
                    harvest.rejected += 1;
                    self.write(parent, instance.family, &Value::None, Err(why))?;
                }
                Admission::Judged(trial) => {
                    trials.add(trial.verdict);
                    let seen = (instance.family, trial.follow_up.as_ref());
                    if trial.verdict != Verdict::Consistent {
                        harvest.rejected += instance.inputs.len();
                    } else {
                        harvest.admitted += instance.inputs.len();
                        harvest.diversity += usize::from(!outcomes.contains(&seen));
                        outcomes.push(seen);
                    }
                    instance
                        .inputs
                        .iter()
                        .try_for_each(|input| self.write(parent, instance.family, input, Ok(trial)))?;
                }
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        parent: &Record,
        family: usize,
        input: &Value,
        trial: Result<&Trial, &str>,
    ) -> io::Result<()> {
        let law = &self.laws[family].spec.law;
        let line = Line { input, parent, family: &self.drafts.progress.families[family], law, trial };
        line.write(&mut self.text);
        let is_admitted = line.verdict() == Verdict::Consistent;
        self.drafts.add(is_admitted, &self.text)
    }
}
