//! Searches for the smallest calls on which two versions of one target differ.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::likeness::{Eye, Likeness, is_public};
use super::pairing::Pairing;
use crate::catalog::{Catalog, Fit, Kind, Literals, Target, TargetId, type_of};
use crate::domain::World;
use crate::gate::Gate;
use crate::generate::{Pool, Stream};
use crate::hunt::roam;
use crate::profiling::{Profiles, STEP_BUDGET};
use crate::runner::Runner;
use crate::trial::{complexity, simpler_inputs};
use crate::value::{Call, Callee, Object, Op, Outcome, Value, Want};

/// Calls that reach a change, and others. A change to a constant or a signature shows in no coverage.
const MAX_REACHING: usize = 2500;
const MAX_OTHERS: usize = 700;
/// Calls whose arguments are also looked at afterwards, where the target is not known to change them.
const MAX_WATCHED: usize = 150;
/// Objects whose private state differs, and the calls that are made on them to bring that out.
const HIDDEN_OBJECTS: usize = 24;
const SEQUELS: usize = 300;
/// Differences that are made smaller, for one target.
const MAX_SHRUNK: usize = 6;
const SHRINK_ROUNDS: usize = 40;
const SHRINK_BATCH: usize = 24;
const SHRINK_CALLS: usize = 900;

/// One version of the target's program.
pub struct Side<'a> {
    pub catalog: &'a Catalog,
    pub runner: &'a mut dyn Runner,
}

pub struct Divergence {
    /// As the new version is given it.
    pub call: Arc<Call>,
    pub before: Outcome,
    pub after: Outcome,
    /// The probes of the new version that it reaches.
    pub probes: Vec<usize>,
}

#[derive(Default)]
pub struct Compared {
    pub divergences: Vec<Divergence>,
    /// Calls that both versions answered, and the probes that those reached.
    pub calls: usize,
    pub reached: BTreeSet<usize>,
    /// Whether some calls differed, but also between two runs of one version.
    pub is_unsteady: bool,
}

impl Divergence {
    pub fn is_new_crash(&self) -> bool {
        self.before.value().is_some() && self.after.value().is_none()
    }

    pub fn weight(&self) -> f64 {
        complexity(&Value::object("", Call::clone(&self.call)))
    }
}

/// Calls that go wherever one version's code leads.
pub fn inputs(
    gate: &Gate,
    profiles: &Profiles,
    literals: &Literals,
    focus: &BTreeSet<usize>,
    runner: &mut dyn Runner,
) -> Vec<Call> {
    let target = gate.world.target(gate.id);
    let found = roam(gate, profiles, literals, focus, runner);
    let is_reaching = |own: &&crate::adequacy::Found| own.probes.iter().any(|probe| focus.contains(probe));
    let (reaching, others): (Vec<_>, Vec<_>) = found.iter().partition(is_reaching);
    let room = if reaching.is_empty() { MAX_REACHING } else { MAX_OTHERS };
    let chosen = spread(reaching, MAX_REACHING).into_iter().chain(spread(others, room));
    chosen.map(|own| target.call(&target.without_defaults(&own.input))).collect()
}

/// The first half of so many, which are the plainest, and the rest from all over.
fn spread<T>(mut items: Vec<T>, most: usize) -> Vec<T> {
    let rest = items.split_off(items.len().min(most / 2));
    let step = rest.len().div_ceil(most / 2).max(1);
    items.into_iter().chain(rest.into_iter().step_by(step)).collect()
}

struct Search<'a, 'b> {
    old: Side<'b>,
    new: Side<'b>,
    pairing: &'a Pairing,
    world: &'a World<'a>,
    id: TargetId,
    target: &'a Target,
    /// Results that differ only inside.
    hidden: Vec<Value>,
}

/// The `calls` are the new version's, whose runner may have probes. Calls that reach the same probes in `focus` are taken
/// to differ for one cause.
pub fn compare<'a>(
    gate: &Gate,
    [old, new]: [Side<'a>; 2],
    pairing: &Pairing,
    calls: Vec<Call>,
    focus: &BTreeSet<usize>,
) -> Compared {
    let target = gate.world.target(gate.id);
    let mut search = Search { old, new, pairing, world: gate.world, id: gate.id, target, hidden: vec![] };
    let mut compared = Compared::default();
    let mut seen = FxHashSet::default();
    let calls = Vec::from_iter(calls.into_iter().filter(|own| seen.insert(own.clone())));
    let most_watched =
        if gate.profile.changes_first || target.scene.is_some() { calls.len() } else { MAX_WATCHED };
    let watched =
        Vec::from_iter(spread(Vec::from_iter(&calls), most_watched.max(2)).into_iter().flat_map(afterwards));
    let mut found = search.differing(calls, &mut compared);
    found.extend(search.differing(watched, &mut Compared::default()));
    if found.is_empty() {
        let pool = Pool::new(gate.world, gate.id, &gate.profile.domain, gate.budget.seed, Stream::Search);
        let objects = spread(std::mem::take(&mut search.hidden), HIDDEN_OBJECTS);
        found = search.differing(
            sequels(&objects, gate.profile.afford(SEQUELS), gate.world, &pool),
            &mut Compared::default(),
        );
    }
    found.sort_by(|a, b| b.is_new_crash().cmp(&a.is_new_crash()).then(a.weight().total_cmp(&b.weight())));
    let cause =
        |own: &Divergence| Vec::from_iter(own.probes.iter().copied().filter(|probe| focus.contains(probe)));
    let mut causes = BTreeSet::new();
    let mut tries = 0;
    for divergence in found {
        if causes.contains(&cause(&divergence)) || causes.len() >= MAX_SHRUNK || tries >= 3 * MAX_SHRUNK {
            continue;
        }
        tries += 1;
        if !search.repeats(&divergence) {
            compared.is_unsteady = true;
            continue;
        }
        causes.insert(cause(&divergence));
        let smallest = search.shrunk(&divergence).filter(|own| search.repeats(own));
        compared.divergences.push(smallest.unwrap_or(divergence));
    }
    compared
}

/// The same call, for each argument that it might change.
fn afterwards(call: &Call) -> Vec<Call> {
    let may_change = |own: &Value| match own {
        Value::Object(own) => {
            !matches!(own.recipe.callee, Callee::Constant(_) | Callee::Lambda(_) | Callee::Data(_))
        }
        other => matches!(other, Value::Seq(..) | Value::Dict(_)),
    };
    let places = (0..call.args.len()).filter(|place| may_change(&call.args[*place])).take(3);
    places.map(|place| call.wanting(Want::Argument(place, None))).collect()
}

/// Calls of public members on these results, and on the objects in them.
fn sequels(results: &[Value], count: usize, world: &World, pool: &Pool) -> Vec<Call> {
    fn gather<'v>(value: &'v Value, all: &mut Vec<&'v Object>) {
        match value {
            Value::Object(own) => all.push(own),
            Value::Seq(_, items) => items.iter().take(3).for_each(|own| gather(own, all)),
            Value::Dict(entries) => entries.iter().take(3).for_each(|(_, own)| gather(own, all)),
            _ => {}
        }
    }
    let mut objects = Vec::new();
    results.iter().for_each(|own| gather(own, &mut objects));
    let mut calls = Vec::new();
    for (number, object) in objects.iter().enumerate() {
        let unbuilt = Value::Object(Object { state: None, ..Object::clone(object) }.into());
        let fields = object
            .state
            .iter()
            .flat_map(|own| &own.fields)
            .filter(|(name, _)| is_public(name, object, world.catalog));
        calls.extend(
            fields.map(|(name, _)| Call::new(Callee::Attribute(name.clone()), vec![unbuilt.clone()])),
        );
        let mut members = world.catalog.members(&object.class);
        // A hash may rest on addresses, and a generated repr on the names of private fields.
        members.retain(|id| {
            let own = world.target(*id);
            own.public
                && own.has_receiver()
                && own.obstacle.is_none()
                && !matches!(own.kind, Kind::Reflected(_) | Kind::Operator(Op::Hash | Op::Repr))
        });
        let turns = members.iter().cycle().take(members.len().max(count / objects.len())).enumerate();
        calls
            .extend(turns.filter_map(|(turn, member)| pool.sequel(&unbuilt, *member, number * count + turn)));
    }
    calls
}

impl Search<'_, '_> {
    /// Each call for the old version and for the new, unless it cannot be made in both.
    fn pairs(&self, calls: Vec<Call>) -> (Vec<Arc<Call>>, Vec<Arc<Call>>) {
        let pair = |call: Call| {
            let old = self.pairing.carried(&call, false)?;
            Some((self.pairing.carried(&old, true)?.into(), old.into()))
        };
        let (new, old) = calls.into_iter().filter_map(pair).unzip();
        (old, new)
    }

    fn likeness(&self, call: &Call, before: &Outcome, after: &Outcome) -> Option<Likeness> {
        Eye::on(call, self.target, [self.old.catalog, self.new.catalog]).outcomes(before, after)
    }

    fn differing(&mut self, calls: Vec<Call>, compared: &mut Compared) -> Vec<Divergence> {
        let (old, new) = self.pairs(calls);
        let outcomes = self.old.runner.run(&old).into_iter().zip(self.new.runner.cover(&new));
        let mut found = Vec::new();
        for (call, (before, (after, trace))) in new.into_iter().zip(outcomes) {
            let Some(likeness) = self.likeness(&call, &before, &after) else { continue };
            compared.calls += 1;
            compared.reached.extend(&trace.sites);
            match likeness {
                Likeness::Different => found.push(Divergence { call, before, after, probes: trace.sites }),
                Likeness::SameOutside => self.hidden.extend(after.value().cloned()),
                Likeness::Same => {}
            }
        }
        found
    }

    /// Whether each version gives the same again, twice over, in a fresh worker. The old one goes before and after the
    /// new, so that the time of day makes no difference.
    fn repeats(&mut self, divergence: &Divergence) -> bool {
        let Divergence { call, before, after, .. } = divergence;
        let (old, new) =
            self.pairs(vec![Call::clone(call); if after.is_costly() || before.is_costly() { 1 } else { 3 }]);
        let eye = |catalog| Eye::on(call, self.target, [catalog; 2]);
        let again = |side: &mut Side, calls: &[Arc<Call>], first: &Outcome, eye: Eye| {
            side.runner.refresh();
            side.runner.repeat(calls).iter().all(|own| {
                eye.outcomes(first, own).map_or(first == own, |likeness| likeness != Likeness::Different)
            })
        };
        // One that is merely slow may be stopped in one version and not in the other.
        let is_quick = |side: &mut Side, calls| {
            side.runner.trace(calls, STEP_BUDGET).iter().all(|own| own.0 != Outcome::OverBudget)
        };
        let eyes = [self.old.catalog, self.new.catalog, self.old.catalog].map(eye);
        let [first, second, third] = eyes;
        again(&mut self.old, &old, before, first)
            && again(&mut self.new, &new, after, second)
            && (before.is_costly() || again(&mut self.old, &old, before, third))
            && (!after.is_costly() || is_quick(&mut self.old, &old))
            && (!before.is_costly() || is_quick(&mut self.new, &new))
    }

    fn shrunk(&mut self, first: &Divergence) -> Option<Divergence> {
        let mut best: Option<Divergence> = None;
        let mut calls = 0;
        for _ in 0..SHRINK_ROUNDS {
            let current = best.as_ref().unwrap_or(first);
            let mut smaller = None;
            for batch in self.simpler(&current.call).chunks(SHRINK_BATCH) {
                if calls >= SHRINK_CALLS || smaller.is_some() {
                    break;
                }
                let found = self.differing(batch.to_vec(), &mut Compared::default());
                calls += batch.len()
                    + if found.iter().any(|own| own.after.is_costly() || own.before.is_costly()) {
                        SHRINK_CALLS / 4
                    } else {
                        0
                    };
                let is_alike = |own: &Divergence| {
                    own.before.value().is_some() == first.before.value().is_some()
                        && own.after.value().is_some() == first.after.value().is_some()
                };
                smaller = found.into_iter().find(|own| is_alike(own) && own.weight() < current.weight());
            }
            if smaller.is_none() {
                break;
            }
            best = smaller;
        }
        best
    }

    /// Without one of its options, and then with simpler arguments of the same types.
    fn simpler(&self, call: &Call) -> Vec<Call> {
        let catalog = self.new.catalog;
        let id = catalog.target_of(call).filter(|_| call.callee != self.target.callee()).unwrap_or(self.id);
        let target = &catalog.targets[id];
        if call.callee != target.callee() {
            return vec![];
        }
        let input = target.input_of(call);
        let given = Vec::from_iter((0..input.len()).filter(|param| input[*param].is_some()));
        let options = given.iter().filter(|param| target.params[**param].optional);
        let fewer = options.map(|param| [&input[..*param], &[None], &input[param + 1..]].concat());
        let values = Vec::from_iter(input.iter().flatten().cloned());
        let type_of = |(param, value): (&usize, &Value)| {
            let drawn = self.world.domains.get(&id).and_then(|own| own.types.get(*param)?.as_ref());
            drawn
                .filter(|ty| ty.admits(value, Fit::Drawn, catalog))
                .cloned()
                .unwrap_or_else(|| type_of([value]))
        };
        let smaller =
            simpler_inputs(&values, &Vec::from_iter(given.iter().zip(&values).map(type_of)), catalog)
                .into_iter()
                .map(|values| {
                    let mut values = values.into_iter();
                    input.iter().map(|old| old.as_ref().and_then(|_| values.next())).collect()
                });
        let calls = fewer.chain(smaller).map(|own| target.call(&own).wanting(call.want.clone()));
        calls.filter(|own| !matches!(own.want, Want::Argument(place, _) if place >= own.args.len())).collect()
    }
}
