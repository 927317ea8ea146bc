//! The inputs that a target's relations are tried on.

mod refusal;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::catalog::{Catalog, Fit, Input, Inputs, Kind, Target, TargetId, Type};
use crate::value::Value;

pub use refusal::raises_on_purpose;
pub(crate) use refusal::{is_deliberate, is_meant, is_slip};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Domain {
    /// One for each parameter. `None` leaves an optional parameter at its default.
    pub types: Vec<Option<Type>>,
    /// Which of `types` bind every call, because a relation file states them. The rest only guide generation.
    pub stated: Vec<bool>,
    /// Inputs that the target is known to accept. They are tried as they are, and varied.
    pub examples: Vec<Input>,
    /// Errors by which the target declines an input.
    pub refuses: Vec<String>,
    /// Those of them that come by accident. Laws pass over their inputs too, but discovery goes on suspecting them.
    pub crashes: Vec<String>,
    /// Whether `refuses` was listed for this target, as opposed to being the language's default.
    pub lists_refusals: bool,
}

impl Domain {
    /// The first parameter whose type rules out what this input has for it.
    pub fn misfit(&self, input: &Input, target: &Target, catalog: &Catalog) -> Option<usize> {
        let fits = |param: usize, value| self.limit(target, param).admits(value, Fit::Argument, catalog);
        (0..input.len()).find(|param| input[*param].as_ref().is_some_and(|value| !fits(*param, value)))
    }

    /// What the signature alone says.
    pub fn declared(target: &Target, catalog: &Catalog) -> Self {
        let types = target.params.iter().map(|param| {
            let usable = Type::union(
                param
                    .usual
                    .as_ref()
                    .unwrap_or(&param.ty)
                    .alternatives()
                    .iter()
                    .filter(|ty| ty.is_concrete())
                    .cloned(),
            );
            match (&usable, &param.default) {
                (Type::Unknown, Some(default)) if *default != Value::None => {
                    Some(crate::catalog::type_of([default])).filter(Type::is_concrete)
                }
                (Type::Unknown | Type::None, _) if param.optional => None,
                (Type::Unknown, _) => Some(param.ty.clone()),
                _ => Some(usable),
            }
        });
        Self {
            types: types.collect(),
            stated: vec![false; target.params.len()],
            examples: target.examples.clone(),
            refuses: catalog.errors.refusals.clone(),
            crashes: vec![],
            lists_refusals: false,
        }
    }

    /// The type that every argument for `param` must fit.
    pub fn limit<'a>(&'a self, target: &'a Target, param: usize) -> &'a Type {
        // Given inputs are where trials start, and a follow-up is seldom among them.
        let binds = |ty: &&Type| {
            self.stated[param] && !(target.policy.inputs == Inputs::Given && matches!(ty, Type::Choice(_)))
        };
        self.types[param].as_ref().filter(binds).unwrap_or(&target.params[param].ty)
    }

    pub fn is_concrete(&self) -> bool {
        self.types.iter().flatten().all(Type::is_concrete)
    }
}

/// A catalog, with the domains known so far.
#[derive(Clone)]
pub struct World<'a> {
    pub catalog: &'a Catalog,
    pub domains: BTreeMap<TargetId, Domain>,
}

impl<'a> World<'a> {
    /// Starts with the domains of the language's own classes.
    pub fn new(catalog: &'a Catalog) -> Self {
        let built_in = catalog
            .targets
            .iter()
            .enumerate()
            .filter(|(_, target)| target.implicit && target.file.is_empty());
        Self {
            catalog,
            domains: built_in.map(|(id, target)| (id, Domain::declared(target, catalog))).collect(),
        }
    }

    pub fn target(&self, id: TargetId) -> &'a Target {
        &self.catalog.targets[id]
    }

    /// The targets with a domain that build an instance of `class`: its own makers, or failing those its descendants'.
    pub fn makers(&self, class: &str) -> Vec<TargetId> {
        let usable = |class: &str| {
            let mut all = self.catalog.makers(class);
            all.retain(|id| self.domains.get(id).is_some_and(Domain::is_concrete));
            if all.iter().all(|id| self.target(*id).derives()) { vec![] } else { all }
        };
        match usable(class) {
            own if own.is_empty() => {
                self.catalog.descendants(class).iter().flat_map(|child| usable(child)).collect()
            }
            own => own,
        }
    }

    /// The public methods that take an instance of `class` to another state.
    pub fn mutators(&self, class: &str) -> Vec<TargetId> {
        let changes = |id: &TargetId| {
            self.target(*id).mutates && self.target(*id).kind == Kind::Method && self.target(*id).public
        };
        self.catalog.members(class).into_iter().filter(changes).collect()
    }

    /// The constructors and mutators that generating values of `types` may call, and so on for their inputs.
    pub fn builders<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> Vec<TargetId> {
        let mut pending: Vec<&Type> = types.into_iter().map(|ty| ty as &Type).collect();
        let mut classes = FxHashSet::default();
        let mut found = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            pending.extend(ty.parts());
            let Type::Object(class) = ty else { continue };
            if classes.contains(class) {
                continue;
            }
            let family = [class.clone()].into_iter().chain(self.catalog.descendants(class));
            for class in family.filter(|class| classes.insert(class.clone())) {
                let all = self.catalog.makers(&class).into_iter().chain(self.mutators(&class));
                for id in all.filter(|id| !self.target(*id).file.is_empty() && found.insert(*id)) {
                    pending.extend(self.target(id).params.iter().map(|param| &param.ty));
                    pending
                        .extend(self.domains.get(&id).into_iter().flat_map(|own| own.types.iter().flatten()));
                }
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_unstable();
        found
    }

    /// Whether some value of `ty` can be generated.
    pub fn can_generate(&self, ty: &Type) -> bool {
        match ty {
            Type::Unknown | Type::Foreign(_) => false,
            Type::Object(class) => {
                self.catalog.class(class).is_some_and(|class| !class.variants.is_empty())
                    || !self.makers(class).is_empty()
            }
            Type::Union(members) => members.iter().any(|member| self.can_generate(member)),
            _ => ty.parts().into_iter().all(|part| self.can_generate(part)),
        }
    }
}
