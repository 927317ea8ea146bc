//! Chooses among the mutants that the host has compiled in. `host/weaving` explains their fields.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use covary_core::catalog::{Literals, Target};
use covary_core::mutation::{
    Diagnosis, Fate, Inventory, Mutant, MutantEntry, MutantIds, Operator, Place, Status, Unit, held_out,
};
use covary_core::value::Value;
use covary_worker::Launch;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::catalog::ProblemEntry;
use crate::project::Project;

#[derive(Deserialize)]
pub struct Report {
    mutants: Vec<Found>,
    units: Vec<UnitEntry>,
    sites: usize,
    problems: Vec<ProblemEntry>,
}

#[derive(Deserialize)]
struct UnitEntry {
    file: String,
    place: usize,
    name: String,
    digest: String,
}

#[derive(Deserialize)]
struct Found {
    file: String,
    place: usize,
    line: u32,
    end_line: u32,
    start: usize,
    end: usize,
    original: String,
    replacement: String,
    operator: Operator,
    diagnosis: Diagnosis,
    anchor: String,
    site: i64,
    unit: Option<usize>,
    diff: String,
    proof: Option<String>,
    left_out: Option<String>,
    unviable: Option<String>,
    near: Vec<f64>,
}

#[derive(Default)]
pub struct Mutants {
    pub inventory: Inventory,
    /// The mutants that are not in the compiled code, and why.
    pub absent: BTreeMap<usize, Fate>,
    /// Each one's number in the compiled code.
    numbers: Vec<usize>,
}

impl Mutants {
    pub fn find(project: &Project, wanted: &dyn Fn(&Place) -> bool) -> Result<Self, String> {
        let (_, report) = &project.mutated::<Report>()?;
        if let Some(problem) = report.problems.first() {
            return Err(problem.message.clone());
        }
        let mut by_file: HashMap<&str, Vec<(&Target, [usize; 2])>> = HashMap::new();
        for (target, span) in project.catalog.targets.iter().zip(&project.spans) {
            by_file.entry(&target.file).or_default().push((target, *span));
        }
        let in_file = |file: &str| by_file.get(file).into_iter().flatten();
        let home = |file: &str, place: usize| {
            in_file(file).find(|(_, [start, end])| (*start..*end).contains(&place)).map(|(target, _)| *target)
        };

        let mut all = Self::default();
        let unit = |(number, unit): (usize, &UnitEntry)| Unit {
            key: format!("{}:{}:{number}", unit.file, unit.name),
            path: home(&unit.file, unit.place).map(|target| target.id.clone()).unwrap_or_default(),
            name: unit.name.clone(),
            digest: unit.digest.clone(),
        };
        all.inventory.units = report.units.iter().enumerate().map(unit).collect();
        // Pruning and the making of scenes look at the whole project, so any edit can change any result.
        all.inventory.sites = report.sites;
        all.inventory.skeleton = project.fingerprint.clone();
        let live = report.mutants.iter().filter(|found| found.left_out.is_none());
        let held_out = held_out(live.map(|found| ((&found.file, found.unit), &found.anchor)));
        let mut ids = MutantIds::default();
        let mut readers: HashMap<&str, Arc<[usize]>> = HashMap::new();
        for (number, found) in report.mutants.iter().enumerate() {
            let module = in_file(&found.file).next().map_or("", |(target, _)| &target.module);
            let id = ids.next(module, &found.anchor, found.operator, &found.original, &found.replacement);
            let target = home(&found.file, found.place).map(|target| target.id.clone());
            let place = Place {
                id: &id,
                file: &found.file,
                path: target.as_deref().unwrap_or(module),
                lines: found.line..=found.end_line,
                operator: found.operator,
                held_out: held_out.contains(&found.anchor),
                is_noise: found.left_out.is_some(),
            };
            if !wanted(&place) {
                continue;
            }
            if let Some(reason) = &found.left_out {
                *all.inventory.left_out.entry(reason.clone()).or_default() += 1;
            } else {
                all.absent.extend(
                    found
                        .unviable
                        .as_ref()
                        .map(|why| (all.numbers.len(), Fate::because(Status::Unviable, why))),
                );
                all.numbers.push(number);
                // What an initialiser leaves in a field, any function of its file may read.
                let of_file = || {
                    (0..report.units.len()).filter(|unit| report.units[*unit].file == found.file).collect()
                };
                let readers = if found.unit.is_none() {
                    readers.entry(&found.file).or_insert_with(of_file).clone()
                } else {
                    Arc::from([])
                };
                let held_out = place.held_out;
                all.inventory.mutants.push(found.mutant(
                    MutantEntry { id, module: module.into(), target, held_out, ..found.entry() },
                    readers,
                ));
            }
        }
        Ok(all)
    }

    /// Starts a worker whose calls can be made on any of these mutants.
    pub fn launch(&self, project: &Project, scratch: &Path) -> Result<Launch, String> {
        let write = || {
            let (mut file, path) =
                tempfile::Builder::new().prefix("mutants-").tempfile_in(scratch)?.keep()?;
            file.write_all(
                self.numbers.iter().map(|number| format!("{number}\n")).collect::<String>().as_bytes(),
            )?;
            std::io::Result::Ok(path)
        };
        let numbers = write().map_err(|error| error.to_string())?;
        Ok(project.tools.worker(&[&project.scanned, &project.mutated::<IgnoredAny>()?.0, &numbers], scratch))
    }
}

impl Found {
    fn entry(&self) -> MutantEntry {
        MutantEntry::new(
            &self.file,
            self.line,
            self.start..self.end,
            &self.replacement,
            self.operator,
            self.diff.clone(),
        )
    }

    fn mutant(&self, entry: MutantEntry, readers: Arc<[usize]>) -> Mutant {
        let numbers = self.near.iter().map(|x| Value::Float(*x).as_key()).collect();
        Mutant {
            entry,
            site: usize::try_from(self.site).unwrap_or(usize::MAX),
            unit: self.unit,
            readers,
            near: Arc::new(Literals { numbers, ..Literals::default() }),
            gap: self.diagnosis,
            proof: self.proof.as_ref().map(|_| covary_core::mutation::IDENTITY),
        }
    }
}
