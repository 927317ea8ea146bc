//! Works out which type a name means, what each function is called, and what a crate exports.

use std::collections::{BTreeMap, BTreeSet};

use covary_core::names::is_name;
use covary_core::names::last_part;

use super::{Function, Owner, Source};
use crate::cargo::Crate;

/// Re-exports are followed this far.
const MAX_HOPS: usize = 8;

/// A name that laws reserve gains an underscore.
pub fn law_name(name: &str) -> String {
    let name = name.strip_prefix("r#").unwrap_or(name);
    match name.trim_start_matches('_') {
        _ if is_name(name) || !name.is_ascii() => name.into(),
        bare if name.starts_with("__") || bare.starts_with(|letter: char| letter.is_ascii_digit()) => {
            format!("_{bare}")
        }
        _ => format!("{name}_"),
    }
}

impl Source {
    /// Gives the functions from `first` on their types and their ids. Those before it have theirs.
    pub(super) fn identify(&mut self, first: usize) {
        let types = self.type_places();
        let earlier = &self.functions[..first];
        let mut taken: BTreeSet<_> = earlier.iter().map(|own| own.id.clone()).collect();
        let mut operators: BTreeSet<_> =
            earlier.iter().filter_map(|own| Some((own.class, own.operator?.name()))).collect();
        // A type's own methods have the first claim to a name.
        let mut order: Vec<usize> = (first..self.functions.len()).collect();
        order.sort_by_key(|place| {
            self.functions[*place].owner.as_ref().is_some_and(|owner| owner.interface.is_some())
        });
        for place in order {
            let function = &self.functions[place];
            let class = function.owner.as_ref().and_then(|owner| self.find_owner(&types, function, owner));
            let plain = self.plain_id(function, class);
            let (interface, argument) =
                function.owner.as_ref().and_then(|owner| owner.interface.clone()).unwrap_or_default();
            let stem = plain.trim_end_matches('_');
            let others = [argument, interface]
                .into_iter()
                .filter(|word| !word.is_empty())
                .chain((2..).map(|n| n.to_string()));
            let mut ids = [plain.clone()].into_iter().chain(others.map(|word| format!("{stem}_{word}")));
            let id = ids.find(|id| !types.contains_key(id) && taken.insert(id.clone())).unwrap_or_default();
            // Of several implementations of one operator, the others are methods.
            let operator =
                function.operator.filter(|op| class.is_none() || operators.insert((class, op.name())));
            let by_name =
                function.owner.as_ref().and_then(|owner| self.find_type(&types, function, &owner.name));
            let local = (class.is_some() && by_name.is_none()).then(|| self.plain_id(function, None));
            let function = &mut self.functions[place];
            function.local_name = local.map(|path| last_part(&path).into());
            function.id = id;
            function.class = class;
            function.operator = operator;
        }
    }

    /// Works out what each function returns, and what other crates can reach.
    pub(super) fn publish(&mut self, crates: &[Crate]) {
        let exports = self.exports();
        self.types
            .iter_mut()
            .for_each(|own| own.exported = exports.get(&own.path).filter(|_| own.is_pub).cloned());
        let types = self.type_places();
        for place in 0..self.functions.len() {
            let function = &self.functions[place];
            let home = &self.modules[function.module];
            let returns = function.returned.as_ref().and_then(|(name, _)| {
                if name == "Self" { function.class } else { self.find_type(&types, function, name) }
            });
            let plain = self.plain_id(function, function.class);
            let exported = exports.get(&plain).filter(|_| function.is_pub).cloned();
            // A trait that is not the project's is everyone's.
            let interface =
                function.owner.as_ref().and_then(|owner| self.find_trait(home.krate, owner, function.class));
            let exported_trait =
                interface.as_ref().and_then(|(path, is_pub)| exports.get(path).filter(|_| *is_pub)).cloned();
            let is_open = interface.is_none() || exported_trait.is_some();
            let argument = function
                .owner
                .iter()
                .flat_map(|owner| &owner.interface)
                .find_map(|(_, name)| self.find_type(&types, function, name));
            // A file that a macro declares may have been read after the function was given its id.
            let late = function.owner.as_ref().and_then(|owner| self.find_owner(&types, function, owner));
            let is_reachable = match (function.class.or(late).or(argument), &function.owner) {
                (Some(class), _) => is_open && self.types[class].exported.is_some(),
                (None, Some(_)) => exported_trait.is_some(),
                (None, None) => exported.is_some(),
            };
            // A program has no interface but its functions.
            let public = crates[home.krate].is_program || (function.is_pub && is_reachable);
            let function = &mut self.functions[place];
            function.returns = returns;
            function.public = public;
            function.exported = exported;
            function.exported_trait = exported_trait;
        }
    }

    fn type_places(&self) -> BTreeMap<String, usize> {
        self.types.iter().map(|own| own.path.clone()).zip(0..).collect()
    }

    /// The type that `name` means beside this function.
    fn find_type(&self, types: &BTreeMap<String, usize>, function: &Function, name: &str) -> Option<usize> {
        let path = format!("{}.{name}", self.modules[function.module].path);
        self.origins(&path, 0).iter().find_map(|path| types.get(path).copied())
    }

    /// The type that an `impl` is about. One that is written with a path is told by its crate and its name.
    fn find_owner(
        &self,
        types: &BTreeMap<String, usize>,
        function: &Function,
        owner: &Owner,
    ) -> Option<usize> {
        let Some(first) = owner.qualifiers.first() else {
            return self.find_type(types, function, &owner.name);
        };
        let krate = self.modules[function.module].krate;
        let mut modules = self.modules.iter().filter(|module| module.krate == krate);
        let is_own = ["crate", "self", "super"].contains(&first.as_str())
            || modules.any(|module| last_part(&module.path) == first);
        let is_named = |place: &usize| {
            is_own
                && self.types[*place].name == owner.name
                && self.modules[self.types[*place].module].krate == krate
        };
        let home = &self.modules[function.module].path;
        let meant = owner.qualifiers.iter().fold(home.clone(), |path, step| match step.as_str() {
            "crate" => path.split('.').next().unwrap_or_default().into(),
            "self" => path,
            "super" => path.rsplit_once('.').map_or("", |(outer, _)| outer).into(),
            _ => format!("{path}.{}", law_name(step)),
        });
        let exact = self
            .origins(&format!("{meant}.{}", owner.name), 0)
            .iter()
            .find_map(|path| types.get(path).copied());
        exact.or_else(|| (0..self.types.len()).find(is_named))
    }

    /// The path of the crate's trait that a function belongs to, and whether that is `pub`.
    fn find_trait(&self, krate: usize, owner: &Owner, class: Option<usize>) -> Option<(String, bool)> {
        let name =
            owner.interface.as_ref().map(|(name, _)| name).or(class.is_none().then_some(&owner.name))?;
        let own =
            self.traits.iter().find(|own| own.name == *name && self.modules[own.module].krate == krate)?;
        Some((format!("{}.{name}", self.modules[own.module].path), own.is_pub))
    }

    /// Its id, unless another function has that already.
    fn plain_id(&self, function: &Function, class: Option<usize>) -> String {
        let home = &self.modules[function.module].path;
        match (class, &function.owner) {
            (Some(class), _) => format!("{}.{}", self.types[class].path, law_name(&function.name)),
            (None, Some(owner)) => format!("{home}.{}_{}", owner.name, function.name),
            (None, None) => format!("{home}.{}", law_name(&function.name)),
        }
    }

    /// The path itself, and whatever it may be an import of.
    fn origins(&self, path: &str, hops: usize) -> Vec<String> {
        let home = path.rsplit_once('.').map_or("", |(home, _)| home);
        let name = last_part(path);
        let uses = self
            .modules
            .iter()
            .filter(|module| module.path == home && hops < MAX_HOPS)
            .flat_map(|module| &module.uses);
        let imported = uses.flat_map(|import| match &import.name {
            Some(own) if own == name => self.origins(&import.path, hops + 1),
            Some(_) => vec![],
            // Halving the budget keeps cycles of globs from multiplying.
            None => self.origins(&format!("{}.{name}", import.path), (hops + MAX_HOPS) / 2 + 1),
        });
        [path.to_owned()].into_iter().chain(imported).collect()
    }

    /// By its own path, the shortest by which other crates would reach each module, type and function, were it `pub`.
    fn exports(&self) -> BTreeMap<String, String> {
        let roots = self.modules.iter().filter(|module| module.is_root);
        let mut open: std::collections::VecDeque<_> =
            roots.map(|root| (root.path.clone(), root.path.clone())).collect();
        let mut found = BTreeMap::new();
        while let Some((path, outside)) = open.pop_front() {
            if found.contains_key(&path) {
                continue;
            }
            for (place, module) in self.modules.iter().enumerate().filter(|(_, module)| module.path == path) {
                let children = module
                    .children
                    .iter()
                    .map(|(child, _)| &self.modules[*child])
                    .filter(|child| child.is_pub);
                let types =
                    self.types.iter().filter(|own| own.module == place).map(|own| law_name(&own.name));
                let functions = self
                    .functions
                    .iter()
                    .filter(|own| own.module == place && own.owner.is_none())
                    .map(|own| law_name(&own.name));
                let traits = self.traits.iter().filter(|own| own.module == place).map(|own| own.name.clone());
                for name in children
                    .map(|child| last_part(&child.path).to_owned())
                    .chain(types)
                    .chain(functions)
                    .chain(traits)
                {
                    open.push_back((format!("{path}.{name}"), format!("{outside}::{name}")));
                }
                for linked in self.modules.iter().filter(|own| own.is_pub) {
                    if let Some(link) = linked.link.as_ref().filter(|link| link.parent == place) {
                        let way: String = link.steps.iter().map(|step| format!("::{step}")).collect();
                        open.push_back((linked.path.clone(), format!("{outside}{way}")));
                    }
                }
                for import in module.uses.iter().filter(|import| import.is_pub) {
                    let outside =
                        import.name.as_ref().map_or(outside.clone(), |name| format!("{outside}::{name}"));
                    open.extend(
                        self.origins(&import.path, 0).into_iter().map(|origin| (origin, outside.clone())),
                    );
                }
            }
            found.insert(path, outside);
        }
        found
    }
}
