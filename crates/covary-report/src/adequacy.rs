//! Adequacy: what is missing, the scores by target and in total, and the suite.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::adequacy::{AdequacyEntry, Cause, Criterion, SuiteEntry};
use covary_core::document::RelationEntry;
use covary_core::names::count;

use crate::page::Page;

/// Gaps shown for a project, and where few targets were asked for.
const GAPS_SHOWN: (usize, usize) = (8, 30);
const OVERLAPS_SHOWN: usize = 3;
const FEW_TARGETS: usize = 3;
const TARGETS_SHOWN: usize = 30;

/// Only a score that meets its criterion reads as 100%.
pub fn percent(score: f64) -> String {
    format!("{:.1}%", if score < 1.0 { (100.0 * score).min(99.9) } else { 100.0 })
}

fn score(entry: &AdequacyEntry) -> String {
    if entry.requirements == 0 { "-".into() } else { percent(entry.score) }
}

/// For `run`.
pub fn line(page: &mut Page, entries: &[AdequacyEntry]) {
    let scores = entries
        .iter()
        .filter(|entry| entry.requirements > 0)
        .map(|entry| format!("{} {}", entry.criterion.name(), score(entry)));
    page.line(format!(
        "adequacy   {}. `covary adequacy` says what is missing.",
        scores.collect::<Vec<_>>().join(", ")
    ));
}

pub fn report(
    page: &mut Page,
    entries: &[AdequacyEntry],
    relations: &[RelationEntry],
    suite: Option<&SuiteEntry>,
) {
    let targets: BTreeSet<&str> =
        entries.iter().flat_map(|entry| &entry.targets).map(|target| target.target.as_str()).collect();
    gaps(page, entries, if targets.len() <= FEW_TARGETS { GAPS_SHOWN.1 } else { GAPS_SHOWN.0 });
    by_target(page, entries, targets);
    page.gap();
    page.line(format!(
        "{:14}{:>4}{:>9}{:>14}{:>8}{:>9}{:>8}",
        "criterion", "k", "score", "requirements", "unmet", "reached", "groups"
    ));
    for entry in entries {
        let reached = if entry.requirements == 0 { "-".into() } else { percent(entry.coverage) };
        let hope = Some(entry.score_with_found_inputs)
            .filter(|hope| *hope > entry.score)
            .map(|hope| format!("  {} with the inputs found", percent(hope)));
        page.line(format!(
            "{:14}{:>4}{:>9}{:>14}{:>8}{reached:>9}{:>8}{}",
            entry.criterion.name(),
            entry.k,
            score(entry),
            entry.requirements,
            entry.unmet.len(),
            entry.groups,
            hope.unwrap_or_default()
        ));
    }
    page.gap();
    notes(page, entries, relations, suite);
}

fn notes(
    page: &mut Page,
    entries: &[AdequacyEntry],
    relations: &[RelationEntry],
    suite: Option<&SuiteEntry>,
) {
    let is_project = entries.iter().any(|entry| !entry.targets.is_empty());
    let refused: usize = entries.iter().map(|entry| entry.refused.len()).sum();
    if is_project && entries.iter().any(|entry| entry.criterion > Criterion::Branch) {
        page.line(
            "feasible   whatever the types and constraints allow, with each output that a search observed.",
        );
        if let Some(first) = entries.iter().flat_map(|entry| &entry.refused).next() {
            page.short(format!(
                "           {refused} left out because every input for them was refused, such as {first}"
            ));
        }
    }
    let law = |id: &str| {
        relations.iter().find(|entry| entry.claim.id == id).map_or(id.into(), |entry| entry.claim.law.clone())
    };
    match entries.first() {
        Some(entry) if entry.distinct_outputs => {
            page.line("counting   only relations whose output relations differ.")
        }
        Some(entry) => {
            for (place, overlap) in entry.overlaps.iter().take(OVERLAPS_SHOWN).enumerate() {
                let label = if place == 0 { "count once" } else { "" };
                page.short(format!(
                    "{label:10} `{}` implies `{}`",
                    law(&overlap.relation),
                    law(&overlap.implies)
                ));
            }
            if entry.overlaps.len() > OVERLAPS_SHOWN {
                page.line(format!(
                    "           and {} more such pairs.",
                    entry.overlaps.len() - OVERLAPS_SHOWN
                ));
            }
        }
        None => {}
    }
    if entries.iter().any(|entry| entry.by_clock) {
        page.line("note       the clock had a say, so the scores may vary.");
    }
    if let Some(suite) = suite {
        let is_short = |reach: &f64| entries.iter().any(|entry| entry.score < reach - 1e-9);
        let aim = match suite.reach {
            Some(reach) if is_short(&reach) => format!("to come as near to {} as all do", percent(reach)),
            Some(reach) => format!("to reach {}", percent(reach)),
            None => "to score as well as all".into(),
        };
        let place = if is_project { "`covary check` replays them first" } else { "--json lists them" };
        page.line(format!(
            "suite      it takes {} of {} {aim}; {place}.",
            suite.groups.len(),
            count(suite.out_of, "group")
        ));
    }
    for entry in entries.iter().filter(|entry| entry.is_under_threshold()) {
        let least = percent(entry.fail_under.unwrap_or_default());
        page.line(format!(
            "failed     {} adequacy is {}, under the threshold of {least}.",
            entry.criterion.name(),
            score(entry)
        ));
    }
}

/// Gaps with the same remedy are shown once: the most pressing first, and then the widest.
fn gaps(page: &mut Page, entries: &[AdequacyEntry], most: usize) {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    // A branch says more than the statements under it.
    let (branches, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.criterion == Criterion::Branch);
    for (entry, gap) in
        branches.into_iter().chain(others).flat_map(|entry| entry.unmet.iter().map(move |gap| (entry, gap)))
    {
        // Each branch that nothing reaches is a puzzle of its own.
        let place = (gap.cause == Some(Cause::NotFound)).then(|| {
            (&gap.target, entry.criterion, gap.line.filter(|_| entry.criterion == Criterion::Branch))
        });
        let remedy = match gap.cause {
            Some(Cause::RelationsDoNotApply) => (gap.target.as_ref(), place),
            _ => (gap.advice.as_ref().or(Some(&gap.requirement)), place),
        };
        groups.entry((remedy, gap.relations)).or_default().push((entry, gap));
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| {
        let (entry, gap) = group[0];
        (
            entry.criterion > Criterion::Branch,
            gap.cause,
            gap.relations,
            std::cmp::Reverse(group.len()),
            gap.line,
        )
    });
    for group in groups.iter().take(most) {
        let (entry, gap) = group[0];
        let others = group.len() - 1;
        let state = match gap.relations {
            0 => "no source input".into(),
            some => format!("{} of {}", count(some, "relation"), entry.k),
        };
        let (Some(file), Some(line), Some(target)) = (&gap.file, gap.line, &gap.target) else {
            let input = gap.source_input.as_ref().map(|input| format!(", on {input}")).unwrap_or_default();
            page.short(format!("unmet: {}  ({state}{input})", gap.requirement));
            continue;
        };
        page.gap();
        page.short(format!("unmet {}: {}  ({state})", entry.criterion.name(), gap.requirement));
        page.line(format!(
            "  --> {file}:{line}  {target}{}",
            if others > 0 { format!("  and {others} more") } else { String::new() }
        ));
        let is_remedy =
            matches!(gap.cause, Some(Cause::MissingInput | Cause::NoRelation | Cause::TooFewRelations));
        gap.advice.iter().for_each(|advice| page.whole_field(if is_remedy { "next" } else { "why" }, advice));
    }
    let rest: usize = groups.iter().skip(most).map(Vec::len).sum();
    if rest > 0 {
        let narrowing = if entries.iter().any(|entry| entry.targets.len() > FEW_TARGETS) {
            "--only TARGET shows one target's, and "
        } else {
            ""
        };
        page.gap();
        page.line(format!("{rest} more are unmet; {narrowing}--json lists all."));
    }
}

/// The least adequate first.
fn by_target(page: &mut Page, entries: &[AdequacyEntry], targets: BTreeSet<&str>) {
    let scores: Vec<BTreeMap<&str, _>> = entries
        .iter()
        .map(|entry| entry.targets.iter().map(|own| (own.target.as_str(), own)).collect())
        .collect();
    let own =
        |target: &str| scores.iter().filter_map(|column| column.get(target).copied()).collect::<Vec<_>>();
    let mean = |target: &str| own(target).iter().map(|own| own.score).sum::<f64>() / own(target).len() as f64;
    let mut targets = Vec::from_iter(targets);
    targets.sort_by(|a, b| mean(a).total_cmp(&mean(b)));
    let Some(width) =
        targets.iter().take(TARGETS_SHOWN).map(|target| target.chars().count().max("target".len())).max()
    else {
        return;
    };
    let cell = |entry: &AdequacyEntry, text: &str| {
        format!("{text:>width$}", width = entry.criterion.name().len().max(6) + 2)
    };
    page.gap();
    page.line(format!(
        "{:width$}  relations{}",
        "target",
        entries.iter().map(|entry| cell(entry, entry.criterion.name())).collect::<String>()
    ));
    for target in targets.iter().take(TARGETS_SHOWN) {
        let cells = entries.iter().zip(&scores).map(|(entry, column)| {
            cell(entry, &column.get(target).map_or("-".into(), |own| percent(own.score)))
        });
        page.line(format!("{target:width$}  {:>9}{}", own(target)[0].relations, cells.collect::<String>()));
    }
    if targets.len() > TARGETS_SHOWN {
        page.line(format!("and {} that score no lower", targets.len() - TARGETS_SHOWN));
    }
}
