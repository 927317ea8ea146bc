//! What there is to act on in a result, in the order in which to act.

use covary_core::document::{Document, RelationStatus};
use covary_core::mutation::{Diagnosis, MutantEntry};
use covary_core::names::count;

use crate::page::Page;
use crate::{blocks, differences, mutants};

/// The id of the finding that lists the changed lines which no input reached.
pub const UNREACHED: &str = "changed lines";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Fault,
    Violation,
    Difference,
    Threshold,
    Undetermined,
    NotCompared,
    Suspect,
    Survivor,
}

impl Rule {
    pub const ALL: [Self; 8] = [
        Self::Fault,
        Self::Violation,
        Self::Difference,
        Self::Threshold,
        Self::Undetermined,
        Self::NotCompared,
        Self::Suspect,
        Self::Survivor,
    ];

    /// Its id, its level, a heading for its findings, and what they mean.
    pub fn about(self) -> [&'static str; 4] {
        match self {
            Self::Fault => ["fault", "error", "Errors", "Covary could not do all that it was asked to."],
            Self::Violation => {
                ["violation", "error", "Violations", "The code breaks a relation on this input."]
            }
            Self::Difference => [
                "difference",
                "error",
                "Differences",
                "This call does something else than before the change.",
            ],
            Self::NotCompared => [
                "not-compared",
                "warning",
                "Not compared",
                "This code has changed, and no call could show to what effect.",
            ],
            Self::Threshold => {
                ["threshold", "error", "Missed thresholds", "A score is lower than it has to be."]
            }
            Self::Undetermined => [
                "undetermined",
                "warning",
                "Undetermined",
                "There was too little evidence to say that a relation held, or that a score is high enough.",
            ],
            Self::Suspect => [
                "suspect",
                "warning",
                "Suspects",
                "The code breaks a promise here, or a pattern that it otherwise keeps.",
            ],
            Self::Survivor => {
                ["survivor", "note", "Survivors", "This change to the code would go unnoticed."]
            }
        }
    }
}

pub struct Finding {
    pub rule: Rule,
    /// It survives edits elsewhere.
    pub id: String,
    /// A file of the project, and a line.
    pub place: Option<(String, usize)>,
    pub title: String,
    /// As the terminal shows it, without the title.
    pub body: String,
}

impl Finding {
    fn new(rule: Rule, id: &str, place: Option<(&str, usize)>, write: impl FnOnce(&mut Page)) -> Self {
        let mut page = Page::cut_at(400);
        write(&mut page);
        let text = page.finish();
        let (title, body) = text.split_once('\n').unwrap_or((&text, ""));
        let place =
            place.filter(|(file, _)| !file.is_empty()).map(|(file, line)| (file.to_owned(), line.max(1)));
        Self { rule, id: id.into(), place, title: title.into(), body: body.trim_end().into() }
    }
}

pub fn findings(document: &Document) -> Vec<Finding> {
    let mut all = Vec::new();
    for problem in document.problems.iter().filter(|problem| problem.fatal) {
        let place = Some((&*problem.file, problem.line.unwrap_or(1)));
        let write = |page: &mut Page| blocks::problem(problem).lines().for_each(|line| page.line(line));
        all.push(Finding::new(Rule::Fault, &problem.message, place, write));
    }
    for entry in document.relations.iter().flatten() {
        let rule = match entry.status {
            RelationStatus::Violated => Rule::Violation,
            RelationStatus::Undetermined => Rule::Undetermined,
            RelationStatus::Held | RelationStatus::Known => continue,
        };
        let place = Some((&*entry.file, entry.line));
        all.push(Finding::new(rule, &entry.claim.id, place, |page| blocks::relation(page, entry)));
    }
    for family in
        document.families.iter().flatten().filter(|own| own.harvest.is_none() && own.trials.violations() > 0)
    {
        let place = family.file.as_deref().zip(family.lines.first().copied());
        all.push(Finding::new(Rule::Violation, &family.name, place, |page| {
            page.line(format!("violated: {}", family.name));
            page.field("trials", &blocks::counts(&family.trials));
        }));
    }
    for entry in document.differences.iter().flatten() {
        let place = Some((&*entry.file, entry.line as usize));
        all.push(Finding::new(Rule::Difference, &entry.id, place, |page| differences::block(page, entry)));
    }
    for comparison in document.comparison.iter() {
        for entry in &comparison.not_compared {
            let place = Some((&*entry.file, entry.line as usize));
            all.push(Finding::new(Rule::NotCompared, &entry.target, place, |page| {
                differences::not_compared(page, entry)
            }));
        }
        if let Some(first) = comparison.unreached.first() {
            all.push(Finding::new(
                Rule::NotCompared,
                UNREACHED,
                Some((&first.file, first.line as usize)),
                |page| {
                    page.line(format!(
                        "no input reached {}",
                        count(comparison.unreached.len(), "changed statement")
                    ));
                    differences::unreached(page, comparison);
                },
            ));
        }
    }
    all.extend(thresholds(document));
    for group in blocks::suspect_groups(document) {
        let claim = &group[0].claim;
        let target = document.targets.iter().flatten().find(|target| target.id == claim.target);
        let place = target.map(|target| (&*target.file, target.line as usize));
        all.push(Finding::new(Rule::Suspect, &claim.id, place, |page| {
            blocks::suspect(page, document, &group)
        }));
    }
    let entries = document.mutants.as_deref().unwrap_or_default();
    for why in document.mutation.iter().flat_map(|mutation| mutants::undecided(entries, mutation)) {
        all.push(Finding::new(Rule::Undetermined, &why, None, |page| page.line(&why)));
    }
    let unreached = entries.iter().filter(|entry| entry.diagnosis == Some(Diagnosis::NeverReached));
    let mut missed: Vec<_> = mutants::ranked(entries).into_iter().chain(unreached).collect();
    missed.retain(|entry| !entry.relations.as_ref().is_some_and(|fate| fate.status.is_detected()));
    for entry in missed {
        let place = Some((&*entry.file, entry.line as usize));
        all.push(Finding::new(Rule::Survivor, &entry.id, place, |page| mutants::block(page, entry, false)));
    }
    all.sort_by_key(|finding| finding.rule);
    all
}

/// Each is placed at the first code that its score lacks.
fn thresholds(document: &Document) -> Vec<Finding> {
    let mut missed = Vec::new();
    let mut under = |name: &str, score: f64, least: f64, place: Option<(&str, usize)>| {
        let text = format!("{name} is {}, under {}", mutants::percent(score), mutants::percent(least));
        missed.push(Finding::new(Rule::Threshold, name, place, |page| page.line(text)));
    };
    let mutant_place = |is_wanted: &dyn Fn(&MutantEntry) -> bool| {
        let entry = document.mutants.iter().flatten().find(|entry| is_wanted(entry))?;
        Some((&*entry.file, entry.line as usize))
    };
    if let Some(mutation) = &document.mutation {
        let entries = document.mutants.as_deref().unwrap_or_default();
        if let Some((least, score)) = mutants::missed_threshold(entries, mutation) {
            under("the mutation score", score, least, mutant_place(&|entry| entry.diagnosis.is_some()));
        }
        for drop in mutation.drops.iter().flatten() {
            let place = mutant_place(&|entry| drop.newly_missed.contains(&entry.id))
                .or_else(|| mutant_place(&|entry| entry.module == drop.module));
            under(&format!("the score of {} by {}", drop.module, drop.by), drop.after, drop.before, place);
        }
    }
    for entry in document.adequacy.iter().flatten().filter(|entry| entry.is_under_threshold()) {
        let place = entry.unmet.iter().find_map(|gap| Some((gap.file.as_deref()?, gap.line? as usize)));
        let name = format!("{} adequacy", entry.criterion.name());
        under(&name, entry.score, entry.fail_under.unwrap_or_default(), place);
    }
    missed
}
