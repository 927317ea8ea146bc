//! Mutants: the ones that were missed and what to do about them, and the scores.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::mutation::{
    Brittleness, Diagnosis, Fate, Judge, MutantEntry, Mutation, Operator, Score, Status, Threshold,
};
use covary_core::names::count;

use crate::blocks::dismissal;
use crate::page::Page;

const IN_FULL: usize = 5;
const IN_BRIEF: usize = 20;
const LISTED: usize = 8;
const PER_FUNCTION: usize = 3;
const DIFF_LINES: usize = 6;

pub fn diagnosis(diagnosis: Diagnosis) -> (&'static str, &'static str) {
    match diagnosis {
        Diagnosis::AssertionGap => ("assertion gap", "this code runs, but nothing checks what it does"),
        Diagnosis::Boundary => ("boundary", "no case lies on the edge of this comparison"),
        Diagnosis::Constant => ("constant", "nothing pins this value"),
        Diagnosis::ErrorPath => ("error path", "nothing checks how this fails"),
        Diagnosis::NeverReached => ("never reached", "nothing runs this code"),
    }
}

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Killed => "killed",
        Status::Crashed => "crashed",
        Status::Timeout => "timed out",
        Status::Survived => "survived",
        Status::NoCoverage => "not reached",
        Status::SetAside => "set aside",
        Status::Pending => "pending",
        Status::Unviable => "unviable",
        Status::Equivalent => "equivalent",
        Status::Error => "not judged",
    }
}

fn brittleness(kind: Brittleness) -> &'static str {
    match kind {
        Brittleness::Message => "an error's message",
        Brittleness::LogLine => "a log line",
        Brittleness::CallCount => "a count of calls",
    }
}

/// Rounded down, so that 100% means all.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

fn home(entry: &MutantEntry) -> &str {
    entry.target.as_ref().unwrap_or(&entry.module)
}

fn fate(fate: &Fate) -> String {
    let by = fate.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
    let reason = fate.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{}{by}{reason}{}", status(fate.status), if fate.by_clock { " (by the clock)" } else { "" })
}

pub fn is_caught_by_relation(entry: &MutantEntry) -> bool {
    entry.relations.as_ref().is_some_and(|fate| fate.status.is_detected())
}

/// Unless `whole`, only what a reader needs to close the gap.
pub fn block(page: &mut Page, entry: &MutantEntry, whole: bool) {
    page.gap();
    match entry.diagnosis.map(diagnosis) {
        Some((name, _)) if is_caught_by_relation(entry) => {
            page.line(format!("survivor: a relation detects this, but the tests do not  ({name})"))
        }
        Some((name, meaning)) => page.line(format!("survivor: {meaning}  ({name})")),
        None => page.line(format!(
            "mutant: {}",
            entry
                .tests
                .iter()
                .chain(&entry.relations)
                .map(|fate| status(fate.status))
                .next()
                .unwrap_or_default()
        )),
    }
    page.line(format!("  --> {}:{}  {}  {}", entry.file, entry.line, home(entry), entry.id));
    let lines = || entry.diff.lines().filter_map(|line| line.split_at_checked(1));
    let indent = lines()
        .filter(|(_, code)| !code.trim().is_empty())
        .map(|(_, code)| code.len() - code.trim_start_matches([' ', '\t']).len())
        .min()
        .unwrap_or(0);
    for side in ["-", "+"] {
        for (sign, code) in
            lines().filter(|(sign, _)| *sign == side).take(if whole { usize::MAX } else { DIFF_LINES })
        {
            page.short(format!("   {sign} {}", code.get(indent..).unwrap_or_default()));
        }
    }
    if whole {
        page.field("operator", entry.operator.name());
        entry.tests.iter().for_each(|found| page.field("tests", &fate(found)));
        entry.tests.iter().filter_map(|found| found.brittle).for_each(|kind| {
            page.field("brittle", &format!("the failing assertion is about {}", brittleness(kind)))
        });
    }
    entry
        .relations
        .iter()
        .filter(|found| whole || found.status.is_detected())
        .for_each(|found| page.field("relations", &fate(found)));
    if let Some(input) = &entry.distinguishing_input {
        page.lines_field("add", &input.assertion);
        page.field("mutant", &input.mutant);
    }
    no_assertion(entry).iter().for_each(|why| page.whole_field("next", why));
}

/// Why a mutant that was missed has no assertion, and what to do about it.
pub fn no_assertion(entry: &MutantEntry) -> Option<String> {
    let id = &entry.id;
    Some(match &entry.suspect {
        _ if entry.diagnosis.is_none() || entry.distinguishing_input.is_some() => return None,
        Some(suspect) => {
            format!("settle the suspect {suspect} first, since an assertion might pin its wrong value")
        }
        None if is_caught_by_relation(entry) => {
            "a relation detects it; `covary export` makes tests of those".into()
        }
        None if entry.searched_briefly => {
            format!(
                "a quick search found no input on which it differs; `covary explain {id}` searches further"
            )
        }
        None => format!("no input was found on which it differs. If there is none: {}", dismissal(id)),
    })
}

pub fn explain(page: &mut Page, entry: &MutantEntry) {
    block(page, entry, true);
    page.whole_field("rerun", &format!("covary mutate --mutant {}", entry.id));
}

/// The survivors, those with an assertion first, taking one from each function in turn.
pub fn ranked(entries: &[MutantEntry]) -> Vec<&MutantEntry> {
    let mut survivors: Vec<_> = entries
        .iter()
        .filter(|entry| entry.diagnosis.is_some_and(|it| it != Diagnosis::NeverReached))
        .collect();
    let use_of = |entry: &MutantEntry| {
        entry.distinguishing_input.as_ref().map_or(2, |input| {
            usize::from(
                !["assert ", "assert!", "assert_eq!"].iter().any(|word| input.assertion.contains(word))
                    || input.target.contains("._"),
            )
        })
    };
    survivors.sort_by_key(|entry| (use_of(entry), entry.diagnosis != Some(Diagnosis::Boundary)));
    let mut turns: BTreeMap<(usize, &str), usize> = BTreeMap::new();
    survivors.sort_by_cached_key(|entry| {
        let turn = turns.entry((use_of(entry), home(entry))).or_default();
        *turn += 1;
        (use_of(entry), *turn)
    });
    survivors
}

fn in_brief(entry: &MutantEntry) -> String {
    let changed = entry.diff.lines().find_map(|line| line.strip_prefix('+')).unwrap_or_default().trim();
    let old = entry.diff.lines().find_map(|line| line.strip_prefix('-')).unwrap_or_default().trim();
    let change = if entry.replacement == "pass" { format!("without {old}") } else { changed.into() };
    let name = entry.diagnosis.map_or("", |it| diagnosis(it).0);
    format!("{}  {}:{}  {name}: {change}", entry.id, entry.file, entry.line)
}

/// Mutants of one function.
fn brief_group(page: &mut Page, group: &[&MutantEntry]) {
    let first = group.iter().find(|entry| entry.distinguishing_input.is_some()).unwrap_or(&group[0]);
    let mutants = count(group.len(), "mutant");
    page.short(format!("  {}  {}:{}  {mutants} in {}", first.id, first.file, first.line, home(first)));
}

fn list<T>(page: &mut Page, title: String, items: &[T], most: usize, show: impl Fn(&mut Page, &T)) {
    if !items.is_empty() {
        page.gap();
        page.line(title);
        items.iter().take(most).for_each(|item| show(page, item));
        if items.len() > most {
            page.line(format!("  and {} more", items.len() - most));
        }
    }
}

/// The entries that share a key, in the order of the first of each.
fn grouped<'a, K: Ord>(
    entries: Vec<&'a MutantEntry>,
    key: impl Fn(&'a MutantEntry) -> K,
) -> Vec<Vec<&'a MutantEntry>> {
    let mut places = BTreeMap::new();
    let mut groups: Vec<Vec<_>> = Vec::new();
    for entry in entries {
        let place = *places.entry(key(entry)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(entry);
    }
    groups
}

/// In full, the assertions that kill most. Then the rest, function by function.
fn survivors(page: &mut Page, entries: &[MutantEntry]) {
    let (ready, mut rest): (Vec<_>, Vec<_>) =
        ranked(entries).into_iter().partition(|own| own.distinguishing_input.is_some());
    let mut groups = grouped(ready, |own| own.distinguishing_input.as_ref().map(|input| &input.assertion));
    groups.sort_by_key(|group| {
        (group.iter().all(|own| is_caught_by_relation(own)), std::cmp::Reverse(group.len()))
    });
    rest.splice(..0, groups.split_off(groups.len().min(IN_FULL)).concat());
    if groups.is_empty() && !rest.is_empty() {
        groups.push(vec![rest.remove(0)]);
    }
    groups.sort_by_key(|group| (&group[0].file, group[0].line));
    for group in groups {
        block(page, group[0], false);
        group[1..].iter().take(LISTED).for_each(|own| page.field("kills too", &in_brief(own)));
    }
    rest.sort_by_key(|own| (&own.file, own.line));
    let mut groups = grouped(rest, home);
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    list(page, "More survivors (`covary explain ID` shows one):".into(), &groups, LISTED, |page, group| {
        let doubt = group.iter().find_map(|own| own.suspect.as_ref());
        let doubt = doubt.map(|id| format!("; settle the suspect {id} first")).unwrap_or_default();
        page.short(format!("  {}: {}{doubt}", home(group[0]), group.len()));
        group.iter().take(PER_FUNCTION).for_each(|own| page.short(format!("    {}", in_brief(own))));
    });
}

/// What `mutate` shows above its totals.
pub fn findings(page: &mut Page, entries: &[MutantEntry], mutation: &Mutation) {
    survivors(page, entries);
    let unreached: Vec<_> =
        entries.iter().filter(|entry| entry.diagnosis == Some(Diagnosis::NeverReached)).collect();
    let mut groups: Vec<_> = unreached.chunk_by(|a, b| home(a) == home(b)).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    list(page, "Never reached:".into(), &groups, LISTED, |page, group| brief_group(page, group));

    let is_set_aside = |entry: &&MutantEntry| Judge::Tests.status(entry) == Some(Status::SetAside);
    let set_aside: Vec<_> = entries.iter().filter(is_set_aside).collect();
    let groups: Vec<_> = set_aside.chunk_by(|a, b| home(a) == home(b)).collect();
    list(page, "Reached only by tests that were set aside:".into(), &groups, LISTED, |page, group| {
        brief_group(page, group)
    });

    let mut brittle: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
    for (entry, fate) in entries.iter().filter_map(|entry| Some((entry, entry.tests.as_ref()?))) {
        if let (Some(kind), Some(test)) = (fate.brittle, &fate.by) {
            brittle
                .entry((test.split('[').next().unwrap_or(test), brittleness(kind)))
                .or_default()
                .push(&entry.id);
        }
    }
    list(
        page,
        "Kills that rest on a detail:".into(),
        &Vec::from_iter(brittle),
        IN_FULL,
        |page, ((test, kind), ids)| {
            page.short(format!("  {}  {test} checks {kind} ({})", ids[0], count(ids.len(), "mutant")));
        },
    );
    let failed: Vec<_> = entries
        .iter()
        .flat_map(|entry| entry.tests.iter().chain(&entry.relations).map(move |fate| (entry, fate)))
        .filter(|(_, fate)| fate.status == Status::Error)
        .collect();
    list(page, "Not judged:".into(), &failed, IN_FULL, |page, (entry, fate)| {
        page.short(format!(
            "  {}  {}:{}  {}",
            entry.id,
            entry.file,
            entry.line,
            fate.reason.as_deref().unwrap_or_default()
        ));
    });
    modules(page, entries, mutation);
}

fn modules(page: &mut Page, entries: &[MutantEntry], mutation: &Mutation) {
    let judges = [
        (Judge::Tests, "tests", mutation.scores.tests),
        (Judge::Relations, "relations", mutation.scores.relations),
    ];
    let judges: Vec<_> = judges.into_iter().filter(|(.., score)| score.is_some()).collect();
    let mut modules: Vec<_> = entries.chunk_by(|a, b| a.module == b.module).collect();
    if modules.len() < 2 {
        return;
    }
    modules.sort_by_key(|module| {
        std::cmp::Reverse(module.iter().filter(|entry| entry.diagnosis.is_some()).count())
    });
    let width =
        modules.iter().take(IN_BRIEF).map(|module| module[0].module.chars().count()).max().unwrap_or(0);
    let title = judges.iter().fold(
        format!("{:width$}    mutants  missed", "Modules:", width = width.max(8)),
        |title, (_, name, _)| format!("{title}  {name:>9}"),
    );
    list(page, title, &modules, IN_BRIEF, |page, module| {
        let missed = module.iter().filter(|entry| entry.diagnosis.is_some()).count();
        let scores = judges
            .iter()
            .map(|(judge, ..)| format!("  {:>9}", judge.score(*module).score.map_or("-".into(), percent)));
        page.line(format!(
            "  {:width$}  {:>7}  {missed:>6}{}",
            module[0].module,
            module.len(),
            scores.collect::<String>(),
            width = width.max(8)
        ));
    });
}

/// What the user has to know whatever the command: tests that were set aside, and thresholds that were missed.
pub fn alarms(page: &mut Page, entries: &[MutantEntry], mutation: &Mutation) {
    list(page, "These tests were set aside:".into(), &mutation.unusable_tests, LISTED, |page, test| {
        let text = format!("  {}: {}", test.test, test.reason);
        // The flag that would let it run must not be cut off.
        if test.by_guard { page.line(text) } else { page.short(text) }
    });
    for drop in mutation.drops.iter().flatten() {
        let before = percent(drop.before);
        let after = percent(drop.after);
        page.gap();
        page.line(format!(
            "drop: the {} of {} scored {before} in the baseline, and {after} now",
            drop.by, drop.module
        ));
        let missed: BTreeSet<&String> = drop.newly_missed.iter().collect();
        entries
            .iter()
            .filter(|entry| missed.contains(&entry.id))
            .take(LISTED)
            .for_each(|entry| page.short(format!("  {}", in_brief(entry))));
    }
}

fn describe(score: &Score) -> String {
    let parts = [
        (score.killed, Status::Killed),
        (score.crashed, Status::Crashed),
        (score.timeout, Status::Timeout),
        (score.survived, Status::Survived),
        (score.no_coverage, Status::NoCoverage),
    ];
    let apart = [
        (score.set_aside, Status::SetAside),
        (score.equivalent, Status::Equivalent),
        (score.unviable, Status::Unviable),
        (score.error, Status::Error),
        (score.pending, Status::Pending),
    ];
    let join = |parts: &[(usize, Status)]| {
        parts
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, it)| format!("{number} {}", status(*it)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let apart = Some(join(&apart))
        .filter(|text| !text.is_empty())
        .map(|text| format!("; apart from {text}"))
        .unwrap_or_default();
    format!("{}{apart}", if score.counted() == 0 { "none counted".into() } else { join(&parts) })
}

pub fn totals(page: &mut Page, entries: &[MutantEntry], mutation: &Mutation) {
    let operators = if mutation.operators.len() == Operator::ALL.len() {
        format!("all {} operators", Operator::ALL.len())
    } else if let [missing] =
        Vec::from_iter(Operator::ALL.iter().filter(|operator| !mutation.operators.contains(operator)))[..]
    {
        format!("all operators but {}", missing.name())
    } else {
        mutation.operators.iter().map(|operator| operator.name()).collect::<Vec<_>>().join(", ")
    };
    let sample = mutation.sampled_from.map(|all| format!(" sampled from {all}")).unwrap_or_default();
    let reasons: Vec<_> = mutation
        .left_out
        .iter()
        .map(|(reason, number)| format!("{number} {}", reason.replace('_', " ")))
        .collect();
    let left_out =
        if reasons.is_empty() { String::new() } else { format!("; left out: {}", reasons.join(", ")) };
    page.line(format!("mutants    {}{sample}, from {operators}{left_out}.", entries.len()));
    let scores = &mutation.scores;
    let share = |score: &Score| score.score.map_or("nothing".into(), percent);
    for (judge, score) in [("tests", scores.tests), ("relations", scores.relations)] {
        if let Some(score) = score.filter(|score| score.pending > 0) {
            page.line(format!("           {judge} have no score yet: {}.", describe(&score)));
        }
    }
    let whole = |score: Option<Score>| score.filter(|score| score.pending == 0);
    if let Some(score) = &whole(scores.tests) {
        page.line(format!("           tests detect {}: {}.", share(score), describe(score)));
    }
    if let Some(score) = &whole(scores.relations) {
        page.line(format!(
            "           relations detect {} of the {} held out: {}.",
            share(score),
            score.counted(),
            describe(score)
        ));
    }
    if let Some(score) = &whole(scores.both) {
        let only = |one: Judge, other: Judge| {
            let detects = |judge: Judge, entry| judge.status(entry).is_some_and(Status::is_detected);
            entries
                .iter()
                .filter(|entry| entry.held_out && detects(one, entry) && !detects(other, entry))
                .count()
        };
        let relations = only(Judge::Relations, Judge::Tests);
        let tests = only(Judge::Tests, Judge::Relations);
        page.line(format!(
            "           together {} of those; {relations} only by relations, {tests} only by tests.",
            share(score)
        ));
    }
    if mutation.reused > 0 {
        let verdicts = count(mutation.reused, "verdict");
        page.line(format!(
            "           reused {verdicts} of the tests, since nothing that they read has changed."
        ));
    }
    let clocked = entries
        .iter()
        .filter(|entry| entry.tests.iter().chain(&entry.relations).any(|fate| fate.by_clock))
        .count();
    if clocked > 0 {
        page.line(format!("           the clock decided {clocked}, so their results may vary."));
    }
    if entries.iter().any(|entry| entry.diagnosis.is_some()) {
        page.line(format!("           {}", missed(entries, mutation)));
    }
    gates(page, entries, mutation);
}

/// The same without the method's figures.
pub fn in_a_line(page: &mut Page, entries: &[MutantEntry], mutation: &Mutation) {
    page.line(format!("mutants    {}", missed(entries, mutation)));
    gates(page, entries, mutation);
}

/// It is no score, so the mutants that helped to choose the relations count too.
fn missed(entries: &[MutantEntry], mutation: &Mutation) -> String {
    let has_tests = mutation.scores.tests.is_some();
    let by = if has_tests { "tests" } else { "relations" };
    let fates = || {
        entries.iter().filter_map(|entry| if has_tests { &entry.tests } else { &entry.relations }.as_ref())
    };
    let number = |test: fn(Status) -> bool| fates().filter(|fate| test(fate.status)).count();
    let (survived, unreached) =
        (number(|own| own == Status::Survived), number(|own| own == Status::NoCoverage));
    let kind = if mutation.sampled_from.is_some() { "sampled change" } else { "small change" };
    let all = count(survived + unreached + number(Status::is_detected), kind);
    let by = if number(|own| own == Status::Pending) > 0 { format!("so far, {by}") } else { by.into() };
    let start = format!("{by} miss {} of {all} to the code", survived + unreached);
    let ready = entries.iter().filter(|entry| entry.distinguishing_input.is_some()).count();
    match survived + unreached {
        0 => format!("{start}."),
        _ => format!(
            "{start}: {survived} survived, {unreached} not reached. An assertion is ready for {ready}."
        ),
    }
}

fn gates(page: &mut Page, entries: &[MutantEntry], mutation: &Mutation) {
    if let Some((least, score)) = missed_threshold(entries, mutation) {
        let score = percent(score);
        let least = percent(least);
        page.line(format!("           the score of {score} is under the {least} asked for."));
    }
    let undecided = undecided(entries, mutation);
    undecided.iter().for_each(|why| page.line(format!("           {why}.")));
    if mutation.drops.as_ref().is_some_and(Vec::is_empty) && mutation.not_compared.is_empty() {
        page.line("           no module scores lower than in the baseline.");
    }
}

/// The score that was asked for, and the lower one that was reached.
pub fn missed_threshold(entries: &[MutantEntry], mutation: &Mutation) -> Option<(f64, f64)> {
    let is_missed = mutation.threshold(entries) == Threshold::Missed;
    // With mutants pending, the most that it can still come to.
    let most = || {
        [Judge::Both, Judge::Tests, Judge::Relations]
            .into_iter()
            .find_map(|judge| Some(judge.bounds(entries.iter())?.1))
    };
    if is_missed { mutation.fail_under.zip(mutation.scores.overall().or_else(most)) } else { None }
}

/// Why a gate can neither pass nor fail.
pub fn undecided(entries: &[MutantEntry], mutation: &Mutation) -> Vec<String> {
    let compared = mutation.not_compared.iter().map(|why| format!("the baseline decides nothing: {why}"));
    let threshold = match (mutation.threshold(entries), mutation.fail_under) {
        (Threshold::Undecided(low, high), Some(least)) => Some(format!(
            "the {} asked for depends on what could not be judged: the score lies between {} and {}",
            percent(least),
            percent(low),
            percent(high)
        )),
        _ => None,
    };
    threshold.into_iter().chain(compared).collect()
}
