//! Searches for the smallest input on which a mutant differs from the original.

use std::sync::Arc;

use serde_json::Map;

use super::replay::{Recording, alike};
use super::{DistinguishingInput, Inventory, Switchboard};
use crate::call::{Call, Outcome, Want};
use crate::domain::World;
use crate::evidence::to_json;
use crate::generate::{Pool, Stream};
use crate::print::Printer;
use crate::shrink::{complexity, simpler_inputs};
use crate::study::Profile;
use crate::target::{Input, Target, TargetId};
use crate::ty::Type;
use crate::value::Value;

/// Inputs from each of two streams: the usual one, and the one that leans on boundaries.
const INPUTS: usize = 300;
/// Calls made at a time while looking for a first difference.
const CHUNKS: [usize; 3] = [30, 150, usize::MAX];
const SHRINK_ROUNDS: usize = 24;
const SHRINK_CANDIDATES: usize = 60;
const MAX_SHOWN: usize = 200;

#[derive(Clone, Debug)]
pub struct Difference {
    pub input: Input,
    /// It wants the first argument if the difference is in what the call did to that.
    pub call: Arc<Call>,
    pub original: Outcome,
    pub mutant: Outcome,
}

impl Difference {
    /// A wrong value makes a better assertion than a crash, and that a better one than a message.
    fn weight(&self) -> f64 {
        let penalty = match (&self.original, &self.mutant) {
            (Outcome::Returned(Value::Float(a)), Outcome::Returned(Value::Float(b)))
                if is_rounding(*a, *b) =>
            {
                2e3
            }
            (Outcome::Returned(_), _) => 0.0,
            (original, mutant) if alike(original, mutant) => 1e3,
            _ => 20.0,
        };
        penalty + self.input.iter().flatten().map(complexity).sum::<f64>()
    }
}

fn is_rounding(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}

/// The calls of one target on the original, ready to be compared with those on any mutant.
pub struct Seeker<'a> {
    world: &'a World<'a>,
    target: &'a Target,
    profile: &'a Profile,
    recording: Recording,
}

impl<'a> Seeker<'a> {
    pub fn new(
        world: &'a World<'a>,
        id: TargetId,
        profile: &'a Profile,
        seed: u64,
        board: &mut dyn Switchboard,
    ) -> Self {
        let mut seeker = Self { world, target: world.target(id), profile, recording: Recording::default() };
        let pools = [Stream::Check, Stream::Attack(0)]
            .map(|stream| Pool::new(world, id, &profile.domain, seed, stream));
        let drawn = (0..INPUTS).flat_map(|number| pools.iter().filter_map(move |pool| pool.input(number)));
        let calls: Vec<_> =
            drawn.chain(profile.recorded.iter().cloned()).flat_map(|input| seeker.calls(&input)).collect();
        if board.choose(None, 0).is_ok() {
            seeker.recording.add(&calls, board);
            seeker.recording.close(board);
        }
        seeker
    }

    fn calls(&self, input: &[Option<Value>]) -> Vec<Arc<Call>> {
        let call = self.target.call(&self.target.without_defaults(input));
        let effect = (self.profile.changes_first && !call.args.is_empty())
            .then(|| call.wanting(Want::Argument(0, None)));
        [call].into_iter().chain(effect).map(Arc::new).collect()
    }

    pub fn reaches(&self, inventory: &Inventory, mutant: usize) -> bool {
        !self.recording.affected(inventory, mutant).is_empty()
    }

    /// Switches to the mutant, as it was for the search.
    pub fn choose(&self, inventory: &Inventory, mutant: usize, board: &mut dyn Switchboard) -> bool {
        self.recording.choose(inventory, mutant, board).is_ok()
    }

    /// `original` runs the original code while `board` runs the mutant.
    pub fn seek(
        &self,
        inventory: &Inventory,
        mutant: usize,
        board: &mut dyn Switchboard,
        original: &mut dyn Switchboard,
    ) -> Option<Difference> {
        let is_answer = |number: &usize| {
            matches!(self.recording.calls[*number].1, Outcome::Returned(_) | Outcome::Raised(_))
        };
        let affected: Vec<usize> =
            self.recording.affected(inventory, mutant).into_iter().filter(is_answer).collect();
        if affected.is_empty() || !self.choose(inventory, mutant, board) {
            return None;
        }
        let mut rest = &affected[..];
        let mut best = CHUNKS.into_iter().find_map(|size| {
            let numbers = rest.split_off(..size.min(rest.len()))?;
            let (calls, before): (Vec<_>, Vec<_>) =
                numbers.iter().map(|number| self.recording.calls[*number].clone()).unzip();
            self.lightest(&calls, before, board.run(&calls))
        })?;
        original.choose(None, 0).ok()?;
        for _ in 0..SHRINK_ROUNDS {
            let calls: Vec<_> =
                self.simpler(&best.input).iter().flat_map(|input| self.calls(input)).collect();
            match self.lightest(&calls, original.run(&calls), board.run(&calls)) {
                Some(smaller) if smaller.weight() < best.weight() => best = smaller,
                _ => break,
            }
        }
        Some(best)
    }

    fn lightest(&self, calls: &[Arc<Call>], before: Vec<Outcome>, after: Vec<Outcome>) -> Option<Difference> {
        let differ = |(call, (original, mutant)): (&Arc<Call>, (Outcome, Outcome))| {
            let is_visible = match (&original, &mutant) {
                (Outcome::Returned(Value::Float(a)), Outcome::Returned(Value::Float(b))) if a == b => false,
                (Outcome::Raised(a), Outcome::Raised(b)) => a != b,
                (Outcome::Returned(_) | Outcome::Raised(_), Outcome::Returned(_) | Outcome::Raised(_)) => {
                    !alike(&original, &mutant)
                }
                // The mutant cannot even build an argument that the original can.
                (Outcome::Returned(_), Outcome::Unbuildable(_)) => true,
                _ => false,
            };
            is_visible.then(|| Difference {
                input: self.target.input_of(call),
                call: call.clone(),
                original,
                mutant,
            })
        };
        calls
            .iter()
            .zip(before.into_iter().zip(after))
            .filter_map(differ)
            .min_by(|a, b| a.weight().total_cmp(&b.weight()))
    }

    fn simpler(&self, input: &Input) -> Vec<Input> {
        let given: Vec<usize> = (0..input.len()).filter(|param| input[*param].is_some()).collect();
        let without = given.iter().filter(|param| self.target.params[**param].optional).map(|param| {
            let mut shorter = input.clone();
            shorter[*param] = None;
            shorter
        });
        let values: Vec<Value> = input.iter().flatten().cloned().collect();
        let types: Vec<Type> =
            given.iter().map(|param| self.profile.domain.types[*param].clone().unwrap_or_default()).collect();
        let smaller = simpler_inputs(&values, &types, self.world.catalog).into_iter().map(|values| {
            let mut changed = input.clone();
            given.iter().zip(values).for_each(|(param, value)| changed[*param] = Some(value));
            changed
        });
        without.chain(smaller).take(SHRINK_CANDIDATES).collect()
    }

    pub fn entry(&self, difference: &Difference, assertion: String) -> DistinguishingInput {
        let name = |path: &str| self.world.catalog.name_in(&self.target.module, path);
        let printer = Printer(&name);
        let inputs = self.target.params.iter().zip(&difference.input);
        let inputs: Map<_, _> = inputs
            .filter_map(|(param, value)| Some((param.name.clone(), to_json(value.as_ref()?, &printer))))
            .collect();
        let verb = if difference.call.want == Want::Result { "returned" } else { "left" };
        let describe = |outcome: &Outcome| {
            let text = outcome
                .value()
                .map_or_else(|| outcome.describe(), |value| format!("{verb} {}", printer.shown(value)));
            text.chars().take(MAX_SHOWN).collect()
        };
        DistinguishingInput {
            target: self.target.id.clone(),
            inputs,
            original: describe(&difference.original),
            mutant: describe(&difference.mutant),
            assertion,
        }
    }
}
