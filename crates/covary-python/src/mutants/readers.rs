//! Works out, from names alone, which functions may read what some code leaves behind at import.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use covary_core::mutation::Inventory;

type Names = BTreeSet<String>;
/// A mutant's unit, or else the setup statements that it lies in.
type Home<'a> = (Option<usize>, &'a [usize]);

#[derive(Default)]
pub struct Mentions {
    /// For each unit.
    pub units: Vec<Names>,
    /// For each statement outside the units: what it mentions and what it defines.
    pub setups: Vec<(Names, Names)>,
    /// For each mutant, the setup statements that it lies in.
    pub around: Vec<Vec<usize>>,
}

impl Mentions {
    /// Such code reaches a unit through the names that it defines, or the globals that it changes. A function
    /// that runs at import, such as a decorator, also reaches those that name it.
    pub fn link(&self, inventory: &mut Inventory) {
        let globals: BTreeSet<&String> = self.setups.iter().flat_map(|(_, defines)| defines).collect();
        let mut users = HashMap::<&String, Vec<usize>>::new();
        let mut named = HashMap::<&String, Vec<usize>>::new();
        for (unit, names) in self.units.iter().enumerate() {
            names.iter().for_each(|name| users.entry(name).or_default().push(unit));
            named.entry(&inventory.units[unit].name).or_default().push(unit);
        }
        // A statement changes what it defines, or else any global that it names, itself or through a function.
        let touched = |(mentions, defines): &(Names, Names)| -> BTreeSet<&String> {
            let called = mentions
                .iter()
                .filter_map(|name| named.get(name))
                .flatten()
                .flat_map(|unit| &self.units[*unit]);
            let names: Vec<&String> = if defines.is_empty() {
                mentions.iter().chain(called).collect()
            } else {
                defines.iter().collect()
            };
            names.into_iter().filter_map(|name| globals.get(name).copied()).collect()
        };
        let touched: Vec<BTreeSet<&String>> = self.setups.iter().map(touched).collect();
        let mut feeds: HashMap<&String, BTreeSet<&String>> = HashMap::new();
        for ((mentions, _), touched) in self.setups.iter().zip(&touched) {
            mentions.iter().for_each(|name| feeds.entry(name).or_default().extend(touched));
        }
        let readers = |(unit, around): Home| {
            let own = unit.map(|unit| &inventory.units[unit].name);
            let mut pending: Vec<&String> =
                around.iter().flat_map(|setup| &touched[*setup]).copied().chain(own).collect();
            let mut reached = BTreeSet::new();
            while let Some(name) = pending.pop() {
                if reached.insert(name) {
                    pending.extend(feeds.get(name).into_iter().flatten());
                }
            }
            let readers: BTreeSet<usize> =
                reached.iter().filter_map(|name| users.get(name)).flatten().copied().collect();
            readers.into_iter().collect()
        };
        let mut known: HashMap<Home, Arc<[usize]>> = HashMap::new();
        for (mutant, around) in inventory.mutants.iter_mut().zip(&self.around) {
            mutant.readers =
                known.entry((mutant.unit, around)).or_insert_with_key(|home| readers(*home)).clone();
        }
    }
}
