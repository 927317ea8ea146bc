//! Gathers what adequacy needs to know about one target: its source inputs, what they reach, and what a search adds.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use serde::{Deserialize, Serialize};

use super::category_sampler::CategorySampler;
use super::feasibility::{Requirements, describe};
use super::implication::{Counting, Held, SAMPLES};
use super::partition::{Declared, Partition};
use super::search::{Explorer, FIRST_DRAWS, Probe, ROUND};
use crate::catalog::{Input, Inputs, TargetId};
use crate::check::{Budget, Checked, check_noting};
use crate::document::RelationStatus;
use crate::document::adequacy::{Cause, Criterion, Overlap};
use crate::domain::{Domain, World};
use crate::generate::{Pool, Stream};
use crate::law::{Judged, Law, Owner, Trial, Verdict};
use crate::runner::{Memo, Runner};
use crate::trial::{LawUnderTest, judge_all};
use crate::value::print::Printer;
use crate::value::{Outcome, Value, fingerprint};

/// One source input with its follow-ups under one relation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// A place in [`Evidence::laws`].
    pub law: usize,
    #[serde(skip)]
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    /// The source call, as a law would write it.
    pub call: String,
    pub(super) probes: Vec<usize>,
    /// For each criterion of categories, places in [`Evidence::required`].
    pub(super) satisfies: [Vec<u32>; 3],
    /// One for each relation that counts.
    pub groups: Vec<Group>,
    /// For a found input: why it could not be a source input.
    pub(super) obstacle: Option<(Cause, String)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Evidence {
    pub id: TargetId,
    #[serde(skip)]
    pub domain: Domain,
    #[serde(skip)]
    pub laws: Vec<Law>,
    /// How many of them hold, with those that imply one another counted once.
    pub relations: usize,
    /// The inputs that `check` tried, and those that the search found.
    pub sources: Vec<Source>,
    pub(super) found: Vec<Source>,
    pub(super) required: [Vec<String>; 3],
    pub(super) refused: [Vec<String>; 3],
    pub(super) overlaps: Vec<Overlap>,
    pub(super) is_partly_framed: bool,
    /// What a user should be told: false declarations, and found inputs on which the target fails.
    pub warnings: Vec<String>,
    pub by_clock: bool,
}

impl Evidence {
    /// With only what scores need, which is little enough to keep for a whole project.
    pub fn for_scoring(mut self) -> Self {
        for sources in [&mut self.sources, &mut self.found] {
            let mut seen = FxHashSet::default();
            sources.retain(|own| seen.insert(fingerprint(&(&own.probes, &own.satisfies, own.groups.len()))));
            sources.iter_mut().flat_map(|own| &mut own.groups).for_each(|group| group.values = vec![]);
            sources.shrink_to_fit();
        }
        Self { domain: Domain::default(), laws: vec![], ..self }
    }
}

pub struct Assessor<'a> {
    pub world: &'a World<'a>,
    pub id: TargetId,
    pub domain: &'a Domain,
    pub declared: &'a Declared,
    pub probes: &'a [Probe],
    pub budget: Budget,
    /// The inputs that reached new code, if a search for it has been made already.
    pub searched: Option<&'a [Input]>,
    /// Whether relations that relate their outputs alike count once.
    pub distinct_outputs: bool,
}

/// A source input and its groups.
type Used = (Input, Vec<Group>);

/// By its place, each law that a found input violates, with the first such trial.
type Refuted = BTreeMap<usize, Trial>;

/// By the place of each found input, why it might be no source input.
type Obstacles = BTreeMap<usize, (Cause, String)>;

/// By source input, its groups in the order that they were tried.
#[derive(Clone, Default)]
struct Uses {
    places: FxHashMap<Input, usize>,
    inputs: Vec<Used>,
}

/// What came of one target's relations on the inputs of `check`.
#[derive(Clone)]
pub struct Trials {
    pub checked: Vec<Checked>,
    uses: Uses,
}

impl Trials {
    /// As [`crate::check::check`], and keeps the source inputs.
    pub fn run(
        world: &World,
        id: TargetId,
        domain: &Domain,
        laws: Vec<(Law, Vec<Vec<Value>>)>,
        budget: Budget,
        runner: &mut dyn Runner,
    ) -> Self {
        let owner = Owner { catalog: world.catalog, id, domain, gating: false };
        let mut uses = Uses::default();
        let checked = check_noting(world, id, domain, laws, budget, runner, &mut |law, trial| {
            uses.note(owner, law, trial)
        });
        Self { checked, uses }
    }
}

impl Uses {
    fn note(&mut self, owner: Owner, law: usize, trial: &Trial) {
        let Some(source) = trial.source_call.as_ref().filter(|_| trial.verdict == Verdict::Consistent) else {
            return;
        };
        let target = &owner.catalog.targets[owner.id];
        let input = target.with_defaults(&target.input_of(&source.call));
        let place = *self.places.entry(input.clone()).or_insert(self.inputs.len());
        if place == self.inputs.len() {
            self.inputs.push((input, vec![]));
        }
        let groups = &mut self.inputs[place].1;
        if groups.iter().all(|group| group.law != law) {
            groups.push(Group { law, values: trial.inputs.clone() });
        }
    }

    /// With only the groups that count.
    fn counted(mut self, counting: &mut Counting) -> Vec<Used> {
        for (_, groups) in &mut self.inputs {
            let distinct = counting.distinct(|law| groups.iter().any(|group| group.law == law));
            groups.retain(|group| distinct.contains(&group.law));
        }
        self.inputs.retain(|(_, groups)| !groups.is_empty());
        self.inputs
    }
}

impl Assessor<'_> {
    pub(super) fn owner(&self) -> Owner<'_> {
        Owner { catalog: self.world.catalog, id: self.id, domain: self.domain, gating: false }
    }

    /// Has `probed` say what each source input reaches. A law that the search refutes is violated, and counts for nothing.
    pub fn assess(
        &self,
        trials: Trials,
        plain: &mut dyn Runner,
        probed: &mut dyn Runner,
    ) -> (Vec<Checked>, Evidence) {
        let Trials { mut checked, uses } = trials;
        let owner = self.owner();
        let pool = Pool::new(self.world, self.id, self.domain, self.budget.seed, Stream::Check);
        loop {
            match self.gather(&checked, uses.clone(), &pool, plain, probed) {
                Ok(evidence) => return (checked, evidence),
                Err(refuted) => {
                    for (law, failure) in refuted {
                        checked[law].refute(failure, &pool, owner, plain);
                    }
                }
            }
        }
    }

    /// The evidence from the laws that held, unless the search shows that some of them do not.
    fn gather(
        &self,
        checked: &[Checked],
        uses: Uses,
        pool: &Pool,
        plain: &mut dyn Runner,
        probed: &mut dyn Runner,
    ) -> Result<Evidence, Refuted> {
        let owner = self.owner();
        let target = self.world.target(self.id);
        let laws: Vec<Law> = checked.iter().map(|checked| checked.law.clone()).collect();
        let mut counting = self.counting(checked, pool, plain);
        let tried = uses.counted(&mut counting);

        let conditions = self.declared.categories.iter().flat_map(|category| &category.choices);
        let literals = target.literals.after(conditions.flat_map(|(_, test)| test.literals()));
        let mut explorer = Explorer::new(self.world, owner, &literals, self.budget.seed, probed);
        let places = explorer.run(tried.iter().map(|(input, _)| input.clone()));
        let mut answers = Vec::new();
        if target.policy.inputs == Inputs::Given {
            explorer.draw(explorer.pool.records().map_or(0, <[Value]>::len).min(self.budget.trials));
            answers.extend(explorer.found.iter().filter_map(|found| found.outcome.value().cloned()));
        }
        let mut sampler = CategorySampler {
            partition: Partition::new(owner, &explorer.pool, self.declared, &answers),
            frames: vec![],
            requirements: Criterion::OF_CATEGORIES.map(Requirements::new),
        };
        // What an input reaches is unknown if it could not be run again.
        let is_cut_short = places.iter().any(|place| explorer.found[*place].outcome.value().is_none());
        if self.domain.is_concrete()
            && target.obstacle.is_none()
            && !target.params.is_empty()
            && target.policy.inputs != Inputs::Given
        {
            explorer.draw(FIRST_DRAWS);
            match self.searched {
                Some(inputs) => _ = explorer.run(inputs.iter().cloned()),
                None => explorer.evolve(self.probes, ROUND),
            }
            sampler.search(&mut explorer, owner, !self.declared.categories.is_empty());
        }
        let mut evidence = Evidence {
            id: self.id,
            domain: self.domain.clone(),
            relations: counting.distinct(|_| true).len(),
            overlaps: counting
                .overlaps
                .iter()
                .map(|(a, b)| Overlap { relation: laws[*a].id(), implies: laws[*b].id() })
                .collect(),
            warnings: counting
                .idle
                .iter()
                .map(|law| {
                    format!("`{}` does not count, since no wrong result fails it", laws[*law].spec.name)
                })
                .collect(),
            ..Evidence::default()
        };

        sampler.catch_up(&mut explorer, owner);
        let best = sampler.best_by_goal(
            &explorer,
            places.iter().zip(&tried).map(|(place, (_, groups))| (*place, groups.len())),
        );
        let suggested = sampler.suggestions(&explorer, &places, |goal| {
            best.get(goal).is_none_or(|most| *most < evidence.relations)
        });
        let (further, mut obstacles) =
            self.try_found(checked, &mut counting, &suggested, &explorer, plain, &mut evidence.warnings)?;
        let further_places = explorer.run(further.iter().map(|(input, _)| input.clone()));
        sampler.catch_up(&mut explorer, owner);

        let settled =
            sampler.requirements.each_ref().map(|requirements| requirements.settle(&sampler.partition));
        let numbers =
            settled.each_ref().map(|(required, _)| required.iter().zip(0u32..).collect::<BTreeMap<_, _>>());
        let mut source = |place: usize, groups: Vec<Group>| Source {
            call: self.spell(&explorer.found[place].input),
            probes: explorer.found[place].probes.clone(),
            satisfies: std::array::from_fn(|at| {
                sampler.goals(at, place).iter().filter_map(|frame| numbers[at].get(frame).copied()).collect()
            }),
            obstacle: obstacles.remove(&place).filter(|_| groups.is_empty()),
            groups,
        };
        evidence.sources =
            places.iter().zip(tried).map(|(place, (_, groups))| source(*place, groups)).collect();
        let bare =
            suggested.iter().filter(|place| !further_places.contains(place)).map(|place| (*place, vec![]));
        let with_groups = further_places.iter().zip(further).map(|(place, (_, groups))| (*place, groups));
        evidence.found = with_groups.chain(bare).map(|(place, groups)| source(place, groups)).collect();
        evidence.required = settled.each_ref().map(|(required, _)| required.iter().map(describe).collect());
        evidence.refused = settled.each_ref().map(|(_, refused)| refused.iter().map(describe).collect());
        evidence.warnings.extend(std::mem::take(&mut sampler.partition.faults));
        if is_cut_short {
            evidence.warnings.push(
                "some source inputs failed when they were run again for their coverage, which may be too low"
                    .into(),
            );
        }
        evidence.is_partly_framed = sampler.partition.unframed() > 0;
        evidence.by_clock = checked.iter().any(|checked| checked.by_clock)
            || explorer.runner.out_of_time()
            || explorer.found.iter().any(|found| found.outcome == Outcome::Hung);
        Ok(Evidence { laws, ..evidence })
    }

    fn spell(&self, input: &Input) -> String {
        let target = self.world.target(self.id);
        Printer(&|path| self.world.catalog.name_in(&target.module, path))
            .call(&target.call(&target.without_defaults(input)))
    }

    fn counting(&self, checked: &[Checked], pool: &Pool, runner: &mut dyn Runner) -> Counting {
        let held = checked.iter().enumerate().filter(|(_, checked)| checked.status == RelationStatus::Held);
        let held = held.map(|(place, Checked { law, tally, .. })| {
            // The first inputs are examples and edges, on which different laws often make the same calls.
            let samples = &tally.samples[tally.samples.len().saturating_sub(SAMPLES)..];
            (place, Held { law, types: LawUnderTest::new(law.clone(), pool).types, samples })
        });
        Counting::new(&held.collect(), self.distinct_outputs, self.owner(), runner)
    }

    /// Tries the relations that hold on found inputs. It gives the source inputs that come of that, and for each found
    /// input why it might be none.
    fn try_found(
        &self,
        checked: &[Checked],
        counting: &mut Counting,
        places: &[usize],
        explorer: &Explorer,
        runner: &mut dyn Runner,
        warnings: &mut Vec<String>,
    ) -> Result<(Vec<Used>, Obstacles), Refuted> {
        let obstacle = |place: &usize| match &explorer.found[*place].outcome {
            Outcome::Returned(_) if !counting.laws().is_empty() => {
                (Cause::RelationsDoNotApply, "no relation applies to it".into())
            }
            Outcome::Raised(error)
                if self.domain.is_refusal(error, self.world.target(self.id), self.world.catalog) =>
            {
                (Cause::Refused, format!("the target refuses it with {}", error.class()))
            }
            Outcome::Unbuildable(why) => (Cause::Refused, format!("building an argument {why}")),
            _ if counting.laws().is_empty() => {
                (Cause::NoRelation, "its target has no relation that holds".into())
            }
            other => (Cause::Fails, format!("it {}", other.describe())),
        };
        let mut obstacles: Obstacles = places.iter().map(|place| (*place, obstacle(place))).collect();
        let is_answered = |place: &usize| {
            matches!(explorer.found[*place].outcome, Outcome::Returned(_) | Outcome::Raised(_))
        };
        let answered: Vec<usize> = places.iter().copied().filter(is_answered).collect();
        let inputs: Vec<&Input> = answered.iter().map(|place| &explorer.found[*place].input).collect();
        let held: Vec<usize> = counting.laws().iter().chain(&counting.idle).copied().collect();
        let held_laws: Vec<&Law> = held.iter().map(|law| &checked[*law].law).collect();
        let owner = self.owner();
        let mut uses = Uses::default();
        let mut refuted = Refuted::new();
        runner.refresh();
        for (law, number, judged) in try_laws(&held_laws, &inputs, &explorer.pool, owner, runner) {
            let place = answered[number];
            let is_taken = explorer.found[place].outcome.value().is_some();
            match judged {
                Judged::Trial(trial) if trial.verdict.violates() && checked[held[law]].rate.is_none() => {
                    refuted.entry(held[law]).or_insert(*trial);
                }
                Judged::Trial(trial) => uses.note(owner, held[law], &trial),
                Judged::Discarded(why) if is_taken && !counting.idle.contains(&held[law]) => {
                    let why = format!("it makes no trial: {}", why.describe());
                    obstacles.insert(place, (Cause::RelationsDoNotApply, why));
                }
                _ => {}
            }
        }
        if !refuted.is_empty() {
            return Err(refuted);
        }
        let is_news = |place: usize| !matches!(explorer.found[place].outcome, Outcome::Unsupported(_));
        let mut failures = obstacles.iter().filter(|(_, (cause, _))| *cause == Cause::Fails);
        if let Some((place, (_, why))) = failures.find(|(place, _)| is_news(**place)) {
            warnings.push(format!(
                "on {}, which `check` does not try, {why}",
                self.spell(&explorer.found[*place].input)
            ));
        }
        Ok((uses.counted(counting), obstacles))
    }
}

/// Judges each law on each input. It gives the places of both with each verdict.
fn try_laws(
    laws: &[&Law],
    inputs: &[&Input],
    pool: &Pool,
    owner: Owner,
    runner: &mut dyn Runner,
) -> Vec<(usize, usize, Judged)> {
    let mut jobs = Vec::new();
    for (place, law) in laws.iter().enumerate() {
        let types = LawUnderTest::new((*law).clone(), pool).types;
        jobs.extend(inputs.iter().enumerate().filter_map(|(number, input)| {
            Some((place, number, pool.bind(law, &types, number, Some(input))?))
        }));
    }
    let judged = judge_all(
        &jobs.iter().map(|(place, _, values)| (laws[*place], &values[..])).collect::<Vec<_>>(),
        owner,
        &mut Memo::default(),
        runner,
    );
    jobs.into_iter().zip(judged).map(|((place, number, _), judged)| (place, number, judged)).collect()
}
