//! Runs the saved relations.

use std::collections::BTreeMap;
use std::path::Path;

use clap::ValueEnum;
use covary_core::check::{Checked, check};
use covary_core::document::{RelationEntry, RelationStatus};
use covary_core::domain::Domain;
use covary_core::evidence::{claim, counterexample};
use covary_core::law::{Law, write_type};
use covary_core::target::TargetId;
use covary_core::value::Value;

use super::Memory;
use crate::checking::Checking;
use crate::project::Project;
use crate::relations::{Relation, Saved};
use crate::session::{Purpose, Session};

/// What came of one relation.
pub struct Report {
    pub entry: RelationEntry,
    pub checked: Checked,
}

/// Checks the selected relations, or those of them that fall to this shard.
pub fn check_saved(session: &Session, saved: &Saved) -> Vec<RelationEntry> {
    let project = session.project;
    let mut counts = BTreeMap::new();
    for relation in saved.relations.iter().filter(|relation| project.selects_law(&relation.law)) {
        *counts.entry(relation.law.owner).or_insert(0) += 1;
    }
    let own = project.own_targets(counts);
    check_some(session, saved, |law| own.contains(&law.owner) && project.selects_law(law))
}

pub fn check_some(session: &Session, saved: &Saved, is_wanted: impl Fn(&Law) -> bool) -> Vec<RelationEntry> {
    let results = check_after(session, saved, is_wanted, |_| vec![]);
    results.into_iter().map(|report| report.entry).collect()
}

/// The same, where `first` gives inputs to try before the trials.
pub fn check_after(
    session: &Session,
    saved: &Saved,
    is_wanted: impl Fn(&Law) -> bool,
    first: impl Fn(&Law) -> Vec<Vec<Value>> + Sync,
) -> Vec<Report> {
    let project = session.project;
    let catalog = session.project.catalog();
    let mut by_target: BTreeMap<TargetId, Vec<&Relation>> = BTreeMap::new();
    for relation in saved.relations.iter().filter(|relation| is_wanted(&relation.law)) {
        by_target.entry(relation.law.owner).or_default().push(relation);
    }
    let ids: Vec<TargetId> = by_target.keys().copied().collect();

    let checking = Checking::new(session, saved, by_target.values().flatten().copied());
    let memory = Memory::load(project);
    let results = session.each_target("checking", Purpose::Check, &ids, |id, worker| {
        let target = &catalog.targets[id];
        let relations = &by_target[&id];
        let domain = checking.domain(id, relations, worker);
        let with_inputs = |law: &Law| (law.clone(), [memory.recall(law), first(law)].concat());
        let laws = relations.iter().map(|relation| with_inputs(&relation.law)).collect();
        worker.begin(session.task(target, Purpose::Check));
        let checked = check(checking.world(), id, &domain, laws, checking.budget, worker);
        let guessed = guessed_types(project, id, &checking.stated(id), &domain);
        checked
            .into_iter()
            .zip(relations)
            .map(|(checked, relation)| {
                let entry = relation_entry(project, relation, &checked, guessed.clone());
                Report { entry, checked }
            })
            .collect::<Vec<_>>()
    });
    let reports: Vec<Report> = results.into_iter().flatten().collect();
    memory
        .keep(reports.iter().map(|report| (report.entry.clone(), Memory::inputs(&report.checked))).collect());
    reports
}

/// Says which types were found by probing, since the law was only checked on those.
fn guessed_types(project: &Project, id: TargetId, stated: &Domain, used: &Domain) -> Option<String> {
    let target = &project.catalog().targets[id];
    let name = |path: &str| project.catalog().name_in(&target.module, path);
    let changed = target
        .params
        .iter()
        .zip(stated.types.iter().zip(&used.types))
        .filter(|(_, (stated, used))| stated != used);
    let types: Vec<_> = changed
        .filter_map(|(param, (_, used))| {
            Some(format!("{}: {}", param.name, write_type(used.as_ref()?, &name)))
        })
        .collect();
    (!types.is_empty()).then(|| format!("probing chose these inputs: {}", types.join(", ")))
}

pub fn relation_entry(
    project: &Project,
    relation: &Relation,
    checked: &Checked,
    guessed: Option<String>,
) -> RelationEntry {
    let catalog = project.catalog();
    let paste = |calls: &[_]| project.code.paste(calls);
    let mut claim = claim(&checked.law, &checked.tally, catalog);
    claim.counterexample = checked
        .counterexample
        .as_ref()
        .map(|trial| counterexample(&checked.law, trial, catalog, Some(&paste)));
    let known = relation.known.clone().filter(|_| checked.status == RelationStatus::Violated);
    let status = if known.is_some() { RelationStatus::Known } else { checked.status };
    claim.reason = known.or(checked.reason.clone()).or(guessed);
    claim.by_clock = checked.by_clock;
    let replay = claim.counterexample.as_ref().map(|_| replay(project, &claim.target));
    RelationEntry {
        claim,
        status,
        file: relation.file.clone(),
        line: relation.line,
        replay,
        replayed: Some(checked.replayed).filter(|count| *count > 0),
    }
}

fn replay(project: &Project, target: &str) -> String {
    let options = &project.options;
    let mut words = vec!["covary".to_owned(), "check".into()];
    words.extend((options.path != Path::new(".")).then(|| options.path.to_string_lossy().into_owned()));
    words.extend(["--only".into(), target.into(), "--seed".into(), project.settings.seed.to_string()]);
    let python = options.python.as_ref().map(|python| python.to_string_lossy().into_owned());
    let flags = [
        ("--trials", options.trials.map(|trials| trials.to_string())),
        ("--timeout", options.timeout.map(|seconds| seconds.to_string())),
        ("--max-calls", options.max_calls.map(|calls| calls.to_string())),
        ("--python", python),
        (
            "--language",
            options.language.and_then(|language| Some(language.to_possible_value()?.get_name().to_owned())),
        ),
    ];
    let readable = options.allow_read.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    let lists = [
        ("--allow", &options.allow),
        ("--allow-read", &readable),
        ("--package", &options.package),
        ("--features", &options.features),
    ];
    let allowed = lists
        .into_iter()
        .flat_map(|(flag, values)| values.iter().map(move |value| (flag, Some(value.clone()))));
    words.extend(
        flags
            .into_iter()
            .chain(allowed)
            .filter_map(|(flag, value)| Some([flag.to_owned(), value?]))
            .flatten(),
    );
    let switches = [
        ("--unconfined", options.unconfined),
        ("--all-features", options.all_features),
        ("--no-default-features", options.no_default_features),
    ];
    words.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into()));
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

pub fn shell_word(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_./".contains(letter));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
