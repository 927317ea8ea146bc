//! The groups to export: the smallest adequate suite, two for each relation that it passes over, and a few that kill
//! further mutants.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use covary_core::adequacy::{Evidence, Group, Source, tried};
use covary_core::catalog::TargetId;
use covary_core::document::RelationStatus;
use covary_core::export::{Statement, Written};
use covary_core::generate::{Pool, Stream};
use covary_core::law::{Owner, partially_evaluate};
use covary_core::mutation::{Groups, Replay, Status};
use covary_core::runner::Memo;
use covary_core::value::print::expr;
use covary_language::Error;
use covary_worker::{Caller, Purpose};

use super::writer::Writer;
use crate::adequacy::{Assessment, smallest};
use crate::mutants::{MutantSet, Selection};
use crate::mutation::by_relations;
use crate::relations::Saved;
use crate::session::Session;
use crate::trials::TrialInputs;

/// For a relation outside the suite, so many inputs are looked at, and so many of those compiled.
const SPARES_LOOKED_AT: usize = 24;
const SPARES: usize = 4;
/// A relation gets spares until it has so many groups.
const FEWEST: usize = 2;

#[derive(Default)]
pub struct Choice {
    /// By relation id.
    pub statements: BTreeMap<String, Vec<Statement>>,
    /// Why a group of that relation could not be written.
    pub reasons: BTreeMap<String, String>,
    pub detected: BTreeSet<String>,
}

/// A group that may be exported. Once it is settled, it has one way to be written.
struct Draft {
    target: TargetId,
    group: Group,
    /// Whether it is wanted only if its relation would have too few groups otherwise.
    is_spare: bool,
    ways: Written<Vec<Statement>>,
}

struct Chooser<'a> {
    session: &'a Session<'a>,
    writer: &'a Writer<'a>,
    inputs: TrialInputs<'a>,
    evidence: BTreeMap<TargetId, &'a Evidence>,
    /// For each target that has some, the places of the laws that hold.
    held: BTreeMap<TargetId, Vec<usize>>,
    choice: Choice,
}

/// The error says why no test could be tried.
pub fn choose(
    session: &Session,
    saved: &Saved,
    assessment: &Assessment,
    writer: &Writer,
) -> Result<Choice, Error> {
    let _span = tracing::info_span!("export").entered();
    let holding = assessment
        .relations
        .iter()
        .filter(|entry| entry.status == RelationStatus::Held && entry.claim.rate.is_none());
    let holding: BTreeSet<&str> = holding.map(|entry| entry.claim.id.as_str()).collect();
    let places = |own: &Evidence| {
        let places: Vec<usize> =
            (0..own.laws.len()).filter(|place| holding.contains(&*own.laws[*place].id())).collect();
        (!places.is_empty()).then_some((own.id, places))
    };
    let relations = saved.by_target(|relation| holding.contains(&*relation.law.id()));
    let mut chooser = Chooser {
        session,
        writer,
        inputs: TrialInputs::new(session, saved, &relations),
        evidence: assessment.evidence.iter().map(|own| (own.id, own)).collect(),
        held: assessment.evidence.iter().filter_map(places).collect(),
        choice: Choice::default(),
    };
    let suite = chooser.suite(assessment);
    let mut suite = chooser.settle(suite)?;
    suite.retain(|draft| chooser.keep(draft));
    if !suite.is_empty()
        && let Err(why) = chooser.add_killers(&suite, saved)
    {
        session.project.events.warn(format!("no groups were added for the sake of mutants: {why}"));
    }
    Ok(chooser.choice)
}

/// About as many characters as it takes to write.
fn length(group: &Group) -> usize {
    group.values.iter().map(|value| expr(value).len()).sum::<usize>().max(1)
}

impl<'a> Chooser<'a> {
    fn owner(&self, id: TargetId) -> Owner<'a> {
        Owner {
            catalog: self.session.project.catalog(),
            id,
            domain: &self.evidence[&id].domain,
            gating: false,
        }
    }

    fn pool(&self, id: TargetId) -> Pool<'_> {
        Pool::new(&self.inputs.world, id, &self.evidence[&id].domain, self.inputs.budget.seed, Stream::Check)
    }

    fn draft(&self, target: TargetId, group: Group, plain: &mut dyn Caller) -> Draft {
        let law = &self.evidence[&target].laws[group.law];
        let case = partially_evaluate(law, &group.values, self.owner(target), &mut Memo::default(), plain);
        Draft { target, group, is_spare: false, ways: case.and_then(|case| self.writer.spell(&case)) }
    }

    fn suite(&self, assessment: &Assessment) -> Vec<Draft> {
        let rows = tried(&assessment.evidence);
        let ids = Vec::from_iter(self.held.keys().copied());
        let is_short = |source: &Source| 1.0 / source.groups.first().map_or(1, length) as f64;
        let chosen = smallest(self.session.project, &assessment.evidence, &assessment.coverages(), &is_short);
        let drafts = self.session.each_target("writing tests", &ids, |id| {
            let plain = &mut *self.session.lease(&self.session.plain, id, Purpose::Check);
            let own = chosen
                .iter()
                .filter(|(row, _)| rows[*row].0.id == id)
                .map(|(row, place)| &rows[*row].1.groups[*place]);
            let own = own.filter(|group| self.held[&id].contains(&group.law));
            let mut drafts: Vec<Draft> = own.map(|group| self.draft(id, group.clone(), plain)).collect();
            let evidence = self.evidence[&id];
            for &law in &self.held[&id] {
                let groups = evidence
                    .sources
                    .iter()
                    .flat_map(|source| &source.groups)
                    .filter(|group| group.law == law);
                let mut groups: Vec<Group> = groups.take(SPARES_LOOKED_AT).cloned().collect();
                // A relation that another implies has no groups of its own.
                if groups.is_empty() {
                    let laws = vec![evidence.laws[law].clone()];
                    let replay = Replay::record(
                        laws,
                        &self.pool(id),
                        self.inputs.budget.trials,
                        self.owner(id),
                        plain,
                    );
                    groups.extend(
                        replay
                            .inputs(0)
                            .take(SPARES_LOOKED_AT)
                            .map(|values| Group { law, values: values.into() }),
                    );
                }
                // The very shortest are empty or zero, and show little.
                groups.sort_by_key(length);
                let trivial = groups.len() / 6;
                groups.rotate_left(trivial);
                let (mut wanted, first) = (SPARES, drafts.len());
                for group in groups {
                    let draft = Draft { is_spare: true, ..self.draft(id, group, plain) };
                    wanted -= usize::from(draft.ways.is_ok());
                    drafts.push(draft);
                    if wanted == 0 {
                        break;
                    }
                }
                // A follow-up may have long decimals where its source has none.
                drafts[first..].sort_by_key(|own| own.ways.iter().flatten().next().map(|way| way.text.len()));
            }
            drafts
        });
        drafts.into_iter().flatten().collect()
    }

    fn relation(&self, draft: &Draft) -> String {
        self.evidence[&draft.target].laws[draft.group.law].id()
    }

    /// Those that pass as tests.
    fn settle(&mut self, mut drafts: Vec<Draft>) -> Result<Vec<Draft>, Error> {
        let ways: Vec<_> =
            drafts.iter().map(|draft| (draft.target, draft.ways.as_deref().unwrap_or_default())).collect();
        let settled = self.writer.settle(self.session, &ways)?;
        for (draft, settled) in drafts.iter_mut().zip(settled) {
            // What was tried as a test and failed says more than what was never written.
            let was_tried = draft.ways.is_ok();
            if was_tried {
                draft.ways = settled.map(|statement| vec![statement]);
            }
            let relation = self.relation(draft);
            if let Err(why) = &draft.ways
                && (was_tried || !self.choice.reasons.contains_key(&relation))
            {
                self.choice.reasons.insert(relation, why.clone());
            }
        }
        drafts.retain(|draft| draft.ways.is_ok());
        Ok(drafts)
    }

    /// Adds it to its relation's test, and says whether that was called for.
    fn keep(&mut self, draft: &Draft) -> bool {
        let relation = self.relation(draft);
        let kept = self.choice.statements.entry(relation).or_default();
        let way = draft.ways.iter().flatten().next();
        let way = way.filter(|way| !kept.contains(way) && (!draft.is_spare || kept.len() < FEWEST));
        way.inspect(|way| kept.push((*way).clone())).is_some()
    }

    fn add_killers(&mut self, suite: &[Draft], saved: &Saved) -> Result<(), Error> {
        let selection = Selection::new(self.session.project, None)?;
        let set = MutantSet::list(self.session, Some(&selection), false);
        let mutants = &set.inventory().mutants;
        let open = set.to_run()?;
        // `mutate` has often worked these out already, and they spare the search for what cannot be found.
        let fates = by_relations(&set, saved, &open)?.fates;
        let all: BTreeSet<usize> =
            open.into_iter().filter(|mutant| fates[mutant].status != Status::Timeout).collect();
        let mut alive = all.clone();
        for mutant in self.kills(&set, suite, &alive)?.into_iter().flatten() {
            alive.remove(&mutant);
        }
        let can_fail = |mutant: &usize| fates[mutant].status.is_detected() && !fates[mutant].lost_evidence;
        let further = self.killers(&set, &alive.iter().copied().filter(can_fail).collect())?;
        let further = self.settle(further)?;
        let mut kills = self.kills(&set, &further, &alive)?;
        while let Some(best) = (0..kills.len())
            .rev()
            .max_by_key(|place| kills[*place].len())
            .filter(|best| !kills[*best].is_empty())
        {
            self.keep(&further[best]);
            alive = &alive - &kills[best];
            kills.iter_mut().for_each(|own| own.retain(|mutant| alive.contains(mutant)));
        }
        self.choice
            .detected
            .extend((&all - &alive).into_iter().map(|mutant| mutants[mutant].entry.id.clone()));
        Ok(())
    }

    /// For each of the `mutants`, what `judge` finds with the first target for which it finds something. Once one
    /// has, later targets need not try.
    fn first_found<S, T: Send>(
        &self,
        set: &MutantSet,
        ids: &[TargetId],
        mutants: &BTreeSet<usize>,
        record: impl Fn(TargetId, &mut dyn Caller) -> Option<S> + Sync,
        judge: impl Fn(TargetId, &S, usize, &mut dyn Caller, &mut dyn Caller) -> Vec<T> + Sync,
    ) -> Result<Vec<(usize, T)>, Error> {
        let firsts: BTreeMap<usize, AtomicUsize> =
            mutants.iter().map(|mutant| (*mutant, usize::MAX.into())).collect();
        let built = set.built()?;
        let found = self.session.each_target("trying groups on mutants", ids, |id| {
            let mutant_runner = &mut *self.session.lease(&built.pool, id, Purpose::Check);
            let plain = &mut *self.session.lease(&self.session.plain, id, Purpose::Check);
            let Some(recorded) = record(id, mutant_runner) else { return vec![] };
            let mut found = Vec::new();
            for (mutant, first) in firsts.iter().filter(|(_, first)| first.load(Ordering::Relaxed) > id) {
                for own in judge(id, &recorded, *mutant, mutant_runner, plain) {
                    first.fetch_min(id, Ordering::Relaxed);
                    found.push((id, *mutant, own));
                }
            }
            found
        });
        let found = found
            .into_iter()
            .flatten()
            .filter(|(id, mutant, _)| firsts[mutant].load(Ordering::Relaxed) == *id);
        Ok(found.map(|(_, mutant, own)| (mutant, own)).collect())
    }

    /// For each draft, mutants that it fails on.
    fn kills(
        &self,
        set: &MutantSet,
        drafts: &[Draft],
        mutants: &BTreeSet<usize>,
    ) -> Result<Vec<BTreeSet<usize>>, Error> {
        let mut places = BTreeMap::<TargetId, Vec<usize>>::new();
        drafts
            .iter()
            .enumerate()
            .for_each(|(place, draft)| places.entry(draft.target).or_default().push(place));
        let record = |id, mutant_runner: &mut dyn Caller| {
            let groups = places[&id].iter().map(|place| &drafts[*place].group);
            Groups::record(
                groups.map(|own| (&self.evidence[&id].laws[own.law], &own.values[..])).collect(),
                self.owner(id),
                mutant_runner,
            )
        };
        let judge = |id, groups: &Groups, mutant, mutant_runner: &mut dyn Caller, _: &mut dyn Caller| {
            groups
                .killing(set.inventory(), mutant, mutant_runner)
                .into_iter()
                .flatten()
                .map(|own| places[&id][own])
                .collect()
        };
        let mut kills = vec![BTreeSet::new(); drafts.len()];
        for (mutant, place) in
            self.first_found(set, &Vec::from_iter(places.keys().copied()), mutants, record, judge)?
        {
            kills[place].insert(mutant);
        }
        Ok(kills)
    }

    /// Groups among those of `check` that fail on these mutants.
    fn killers(&self, set: &MutantSet, mutants: &BTreeSet<usize>) -> Result<Vec<Draft>, Error> {
        let is_written = |id: TargetId, law: &usize| {
            self.choice.statements.contains_key(&self.evidence[&id].laws[*law].id())
        };
        let laws: BTreeMap<TargetId, Vec<usize>> = self
            .held
            .iter()
            .map(|(id, laws)| (*id, laws.iter().copied().filter(|law| is_written(*id, law)).collect()))
            .collect();
        let record = |id, mutant_runner: &mut dyn Caller| {
            let own: Vec<_> = laws[&id].iter().map(|law| self.evidence[&id].laws[*law].clone()).collect();
            (!own.is_empty()).then(|| {
                Replay::record(own, &self.pool(id), self.inputs.budget.trials, self.owner(id), mutant_runner)
            })
        };
        let judge = |id, replay: &Replay, mutant, mutant_runner: &mut dyn Caller, plain: &mut dyn Caller| {
            if !replay.reaches(set.inventory(), mutant) {
                return vec![];
            }
            let failed =
                replay.judge_each(set.inventory(), mutant, mutant_runner).into_iter().zip(&laws[&id]);
            let failed = failed.filter(|((fate, _), _)| fate.status != Status::Timeout);
            let groups =
                failed.filter_map(|((_, trial), law)| Some(Group { law: *law, values: trial?.inputs }));
            groups
                .map(|group| self.draft(id, group, plain))
                .find(|draft| draft.ways.is_ok())
                .into_iter()
                .collect()
        };
        let mut seen = BTreeSet::new();
        let found = self.first_found(set, &Vec::from_iter(laws.keys().copied()), mutants, record, judge)?;
        let is_new = |draft: &Draft| {
            seen.insert((
                self.relation(draft),
                draft.ways.iter().flatten().next().map(|way| way.text.clone()),
            ))
        };
        Ok(found.into_iter().map(|(_, draft)| draft).filter(is_new).collect())
    }
}
