//! What a command prints when it ends.

use std::collections::BTreeSet;

use covary_core::document::{Document, HAS_EFFECTS, Pending, RelationEntry, RelationStatus, TargetEntry};
use covary_core::law::LawKind;
use covary_core::names::{count, last_part};

use crate::page::Page;
use crate::{adequacy, blocks, differences, families, measures, mutants, study};

/// Together these keep a first run within about 40 lines.
const SUSPECTS_IN_FULL: usize = 2;
const SUSPECTS_IN_BRIEF: usize = 8;
const RELATIONS_SHOWN: usize = 6;
const FAILURES_IN_FULL: usize = 10;

/// `added` holds the ids of the relations that this command saved.
pub fn summary(document: &Document, added: &BTreeSet<String>, width: usize) -> String {
    let mut page = Page::cut_at(width);
    let targets = document.targets.as_deref().unwrap_or_default();
    let relations = document.relations.as_deref().unwrap_or_default();
    if document.command == "scan" {
        scan(&mut page, targets, document.simulated);
        return page.finish();
    }
    if let Some(entries @ [_, ..]) = document.families.as_deref() {
        families::report(&mut page, document, entries);
        return page.finish();
    }
    failures(&mut page, relations);
    if let Some(export) = &document.export {
        crate::export::report(&mut page, export);
        return page.finish();
    }
    if let Some(entries) = document.adequacy.as_ref().filter(|_| document.command == "adequacy") {
        adequacy::report(&mut page, entries, relations, document.suite.as_ref());
        if !relations.is_empty() {
            totals(&mut page, relations, 0, true);
        }
        document.study.iter().for_each(|one| study::tables(&mut page, one));
        return page.finish();
    }
    if let Some((entries, comparison)) = document.differences.as_ref().zip(document.comparison.as_ref()) {
        differences::details(&mut page, entries, comparison);
    }
    suspects(&mut page, document);
    targets.iter().for_each(|target| families::fields(&mut page, target));
    new_relations(&mut page, relations, added, document);
    let mutation = document.mutants.as_deref().zip(document.mutation.as_ref());
    if let Some((entries, mutation)) = mutation {
        if document.command == "mutate" {
            mutants::findings(&mut page, entries, mutation);
        }
        mutants::alarms(&mut page, entries, mutation);
    }
    document.model.iter().for_each(|model| measures::table(&mut page, model));
    page.gap();
    bottom_lines(&mut page, document, added.len());
    next_steps(&mut page, document, added.len());
    page.finish()
}

/// The totals alone.
pub fn overview(document: &Document) -> String {
    let mut page = Page::cut_at(200);
    match document.families.as_deref() {
        Some(entries @ [_, ..]) => families::report(&mut page, document, entries),
        _ => bottom_lines(&mut page, document, 0),
    }
    page.finish()
}

fn bottom_lines(page: &mut Page, document: &Document, added: usize) {
    let targets = document.targets.as_deref().unwrap_or_default();
    let relations = document.relations.as_deref().unwrap_or_default();
    let mutation = document.mutants.as_deref().zip(document.mutation.as_ref());
    document.model.iter().for_each(|model| measures::totals(page, document, model));
    if document.candidates.is_some() {
        coverage(page, document, targets, relations);
    }
    // The figures of each part have a command of their own.
    let is_first_look = ["run", "discover"].contains(&&*document.command);
    if !relations.is_empty() {
        totals(page, relations, added, !is_first_look);
    }
    match mutation {
        Some((entries, mutation)) if is_first_look => mutants::in_a_line(page, entries, mutation),
        Some((entries, mutation)) => mutants::totals(page, entries, mutation),
        None => {}
    }
    if let Some((entries, comparison)) = document.differences.as_ref().zip(document.comparison.as_ref()) {
        differences::totals(page, entries, comparison);
    }
    document.adequacy.iter().filter(|_| !is_first_look).for_each(|entries| adequacy::line(page, entries));
    document.pending.iter().for_each(|pending| left_to_do(page, pending));
    families::calls(page, document);
    if document.simulated {
        page.line("engine     a headless stand-in for Unity, written from its documentation.");
    }
}

/// The most pressing first.
fn next_steps(page: &mut Page, document: &Document, added: usize) {
    let suspects = blocks::suspect_groups(document).len();
    let has_missed = document
        .mutants
        .iter()
        .flatten()
        .any(|entry| entry.diagnosis.is_some() && !mutants::is_caught_by_relation(entry));
    let steps = [
        (
            suspects > SUSPECTS_IN_FULL,
            "`covary explain` shows every suspect. Fix each, or dismiss it with `covary ignore`.",
        ),
        (added > 0, "Read covary-relations/ and commit it. Then run `covary check` in CI."),
        (
            has_missed && document.command == "run",
            "`covary mutate` lists what is missed, with the assertions to add.",
        ),
        (
            has_missed && document.command == "mutate",
            "Add an assertion, and try it with `covary mutate --mutant ID`.",
        ),
    ];
    let due = Vec::from_iter(steps.into_iter().filter(|(is_due, _)| *is_due).map(|(_, step)| step));
    for (place, step) in due.into_iter().enumerate() {
        page.line(format!("{:10} {step}", if place == 0 { "next" } else { "" }));
    }
}

fn left_to_do(page: &mut Page, pending: &Pending) {
    let parts = [
        (pending.targets, "discovery on", "target"),
        (pending.adequacy, "adequacy on", "target"),
        (pending.mutants, "verdicts on", "mutant"),
        (pending.assertions, "assertions for", "survivor"),
    ];
    let parts = parts
        .iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, work, noun)| format!("{work} {}", count(*number, noun)));
    page.line(format!("budget     ended before {}.", parts.collect::<Vec<_>>().join(", ")));
    page.line("           The same command goes on from there; `--budget none` does it all.");
}

fn scan(page: &mut Page, targets: &[TargetEntry], simulated: bool) {
    let mut shown = BTreeSet::new();
    for file in targets.chunk_by(|a, b| a.file == b.file) {
        page.line(&file[0].file);
        for target in file {
            let reason = target
                .reason
                .as_ref()
                .map(|reason| format!("  cannot be called: {reason}"))
                .or(target.needs.as_ref().map(|needs| format!("  on some inputs it needs {needs}")))
                .unwrap_or_default();
            page.line(format!(
                "  {:>5}  {}{}{reason}",
                target.line,
                target.id,
                if target.public { "" } else { " (private)" }
            ));
            // The methods of a class that cannot be made all have its fix.
            if let Some(fix) = target.fix.as_ref().filter(|fix| target.public && shown.insert(*fix)) {
                fix.lines().for_each(|line| page.line(format!("{:11}{line}", "")));
            }
        }
    }
    let public = || targets.iter().filter(|target| target.public);
    page.gap();
    if simulated {
        let callable = targets.iter().filter(|target| target.callable).count();
        let statements = || targets.iter().filter_map(|target| target.statements.as_ref());
        return page.line(format!(
            "{}; {callable} can be called, on a stand-in for Unity. Inputs reach {} of their {}.",
            count(targets.len(), "target"),
            statements().map(|own| own.reached).sum::<usize>(),
            count(statements().map(|own| own.total).sum(), "statement")
        ));
    }
    page.line(format!(
        "{}, {} of them public; {} of those can be called.",
        count(targets.len(), "target"),
        public().count(),
        public().filter(|target| target.callable).count()
    ));
}

fn failures(page: &mut Page, relations: &[RelationEntry]) {
    for status in [RelationStatus::Violated, RelationStatus::Undetermined] {
        for (place, entry) in relations.iter().filter(|entry| entry.status == status).enumerate() {
            if place < FAILURES_IN_FULL {
                blocks::relation(page, entry);
                continue;
            }
            if place == FAILURES_IN_FULL {
                page.gap();
                page.line(format!(
                    "Also {} (`covary explain ID` shows one in full):",
                    if status == RelationStatus::Violated { "violated" } else { "undetermined" }
                ));
            }
            page.short(format!("  {}  {}: {}", entry.claim.id, entry.claim.target, entry.claim.name));
        }
    }
}

fn suspects(page: &mut Page, document: &Document) {
    let groups = blocks::suspect_groups(document);
    let (full, rest) = groups.split_at(groups.len().min(SUSPECTS_IN_FULL));
    full.iter().for_each(|group| blocks::suspect(page, document, group));
    if !rest.is_empty() {
        page.gap();
        page.line("More suspects:");
        rest.iter().take(SUSPECTS_IN_BRIEF).for_each(|group| blocks::suspect_line(page, group[0]));
    }
}

/// The best new relation of a few targets, spread over the project. If all of them fit, all of them.
fn new_relations(
    page: &mut Page,
    relations: &[RelationEntry],
    added: &BTreeSet<String>,
    document: &Document,
) {
    let new: Vec<_> = relations.iter().filter(|entry| added.contains(&entry.claim.id)).collect();
    // A black box stands for a whole project.
    let is_function = |entry: &RelationEntry| !document.calls.contains_key(&entry.claim.target);
    let best: Vec<_> = new
        .chunk_by(|a, b| a.claim.target == b.claim.target && is_function(a))
        .map(|of_target| of_target[0])
        .collect();
    let shown: Vec<_> = if new.len() <= RELATIONS_SHOWN {
        new.clone()
    } else {
        (0..RELATIONS_SHOWN.min(best.len()))
            .map(|place| best[place * best.len() / RELATIONS_SHOWN.min(best.len())])
            .collect()
    };
    if !shown.is_empty() {
        page.gap();
        page.line(if shown.len() < new.len() {
            format!("New relations ({} of {}):", shown.len(), new.len())
        } else {
            "New relations:".into()
        });
    }
    for entry in shown {
        let target = entry.claim.target.strip_suffix(".__init__").unwrap_or(&entry.claim.target);
        let (class, name) = (target.rsplit('.').nth(1).unwrap_or_default(), &entry.claim.name);
        let bare = name.strip_prefix(&format!("{class}: "));
        let class = if document.simulated || bare.is_some() { format!("{class}.") } else { String::new() };
        page.short(format!(
            "  {class}{}: {}",
            last_part(target),
            bare.or(name.strip_prefix(&format!("{}: ", last_part(target)))).unwrap_or(name)
        ));
        if *name != entry.claim.law {
            page.short(format!("      {}", entry.claim.law));
        }
    }
}

fn coverage(page: &mut Page, document: &Document, targets: &[TargetEntry], relations: &[RelationEntry]) {
    let related: BTreeSet<&str> = relations.iter().map(|entry| entry.claim.target.as_str()).collect();
    let public = || targets.iter().filter(|target| target.public || document.simulated);
    let callable = public().filter(|target| target.callable).count();
    let covered = public().filter(|target| related.contains(target.id.as_str())).count();
    let why_not = if callable < public().count() { " `covary scan` says why the rest cannot." } else { "" };
    page.line(format!(
        "targets    {}, {covered} with a relation; {callable} can be called.{why_not}",
        if document.simulated {
            count(public().count(), "method")
        } else {
            format!("{} public", public().count())
        }
    ));
    for target in public().filter(|target| document.calls.contains_key(&target.id)) {
        target.reason.iter().for_each(|reason| page.short(format!("           {}: {reason}", target.id)));
    }
    let effects: Vec<_> = public()
        .filter(|target| target.reason.as_ref().is_some_and(|reason| reason.starts_with(HAS_EFFECTS)))
        .map(|target| target.id.as_str())
        .collect();
    if !effects.is_empty() {
        page.short(format!(
            "           {} left out for having effects: {}",
            effects.len(),
            effects.join(", ")
        ));
    }
    let clocked = targets.iter().filter(|target| target.by_clock).count();
    if clocked > 0 {
        page.line(format!("           the clock had a say for {clocked}, so their results may vary."));
    }
    page.line(match blocks::suspect_groups(document).len() {
        0 => "suspects   none.".into(),
        groups => format!("suspects   {groups}."),
    });
}

/// If `by_kinds`, laws that something must not move, and laws that it must, are counted apart.
fn totals(page: &mut Page, relations: &[RelationEntry], added: usize, by_kinds: bool) {
    let statuses = [
        (RelationStatus::Violated, "violated"),
        (RelationStatus::Undetermined, "undetermined"),
        (RelationStatus::Known, "known"),
        (RelationStatus::Held, "held"),
    ];
    let kinds = [
        (LawKind::Invariant, "invariant"),
        (LawKind::Equivariant, "equivariant"),
        (LawKind::Directional, "directional"),
        (LawKind::Witness, "witness"),
        (LawKind::Predicate, "predicate"),
    ];
    let describe = |(status, word): &(RelationStatus, &str)| {
        let own = || relations.iter().filter(|entry| entry.status == *status);
        let by_kind = kinds
            .iter()
            .map(|(kind, name)| (own().filter(|entry| entry.claim.kind == Some(*kind)).count(), name))
            .filter(|(number, _)| *number > 0);
        let by_kind: Vec<_> = by_kind.map(|(number, name)| format!("{number} {name}")).collect();
        let kinds = if by_kinds { format!(" ({})", by_kind.join(", ")) } else { String::new() };
        (!by_kind.is_empty()).then(|| format!("{} {word}{kinds}", own().count()))
    };
    let saved = (added > 0).then(|| format!("{added} new, saved in covary-relations/"));
    page.line(format!(
        "relations  {}.",
        Vec::from_iter(statuses.iter().filter_map(describe).chain(saved)).join("; ")
    ));
    for RelationEntry { claim, .. } in relations.iter().filter(|entry| entry.status == RelationStatus::Held) {
        let noise = claim.noise.map(|noise| format!(", and {:.1}% of equal calls", 100.0 * noise.observed));
        if let Some(rate) = crate::rates::summary(claim) {
            page.short(format!("           {}: {rate}{}", claim.id, noise.unwrap_or_default()));
            claim.reason.iter().for_each(|reason| page.short(format!("             {reason}")));
        }
    }
    let open: Vec<_> = relations
        .iter()
        .filter(|entry| entry.status == RelationStatus::Held && entry.claim.trials.undetermined > 0)
        .collect();
    if let Some(RelationEntry { claim, .. }) = open.iter().max_by_key(|entry| entry.claim.trials.undetermined)
    {
        let trials = count(open.iter().map(|entry| entry.claim.trials.undetermined).sum(), "trial");
        let why = claim.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        page.short(format!(
            "           {trials} undetermined in those that held, most in {} ({}){why}",
            claim.target, claim.id
        ));
    }
}
