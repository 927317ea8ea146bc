//! Profiles the constructors and mutators that make other targets' inputs.

use std::collections::BTreeSet;

use covary_core::catalog::name_hints::removes;
use covary_core::catalog::{Kind, Target, TargetId, Type, type_of};

use super::{Lenders, Profiler};

impl Profiler<'_> {
    /// The constructors and mutators behind `types` and the arguments of these targets.
    pub fn builders(&self, ids: &[TargetId], types: Vec<Type>) -> Vec<TargetId> {
        self.known.world.builders(&[types, self.possible_types(ids)].concat())
    }

    /// Those with objects in them.
    pub(super) fn possible_types(&self, ids: &[TargetId]) -> Vec<Type> {
        let mut types = Vec::new();
        let catalog = self.catalog();
        let mut modules = BTreeSet::new();
        for &id in ids {
            let target = &catalog.targets[id];
            if let Some(domain) = self.saved.get(&id).filter(|domain| domain.is_concrete()) {
                types.extend(domain.types.iter().flatten().cloned());
                continue;
            }
            types.extend(self.likely_types(id));
            if target.params.iter().any(|param| !param.ty.is_concrete()) {
                modules.insert(&target.module);
            }
        }
        let local = modules.into_iter().flat_map(|module| &catalog.modules[module].targets);
        let constructors =
            local.map(|id| &catalog.targets[*id]).filter(|target| target.kind == Kind::Constructor);
        types.extend(constructors.map(|target| Type::Object(target.path.clone())));
        types.retain(|ty| ty.mentions(&|ty| matches!(ty, Type::Object(_))));
        types
    }

    /// What its hints, its body and its examples suggest that it takes.
    fn likely_types(&self, id: TargetId) -> Vec<Type> {
        let params = self.catalog().targets[id].params.iter();
        let seen = type_of(self.examples.get(&id).into_iter().flatten().flatten().flatten());
        params
            .flat_map(|param| [&param.ty].into_iter().chain(&param.guesses))
            .cloned()
            .chain([seen])
            .collect()
    }

    /// Profiles constructors after those of their arguments, and then mutators.
    pub fn build_up(&mut self, builders: Vec<TargetId>) {
        let _span = tracing::info_span!("builders").entered();
        let catalog = self.catalog();
        let is_maker = |target: &Target| target.builds().is_some() && !target.derives();
        let (mut pending, mutators): (Vec<_>, Vec<_>) =
            builders.into_iter().partition(|id| is_maker(&catalog.targets[*id]));
        while !pending.is_empty() {
            let unbuilt: BTreeSet<&str> =
                pending.iter().filter_map(|id| Some(&**catalog.targets[*id].builds()?)).collect();
            // One way to make a class is enough, where it has several.
            let is_awaited =
                |class: &str| unbuilt.contains(class) && self.known.world.makers(class).is_empty();
            let waits = |id: TargetId| {
                let is_lacking = |ty: &Type| matches!(ty, Type::Object(class) if Some(class) != catalog.targets[id].builds() && is_awaited(class));
                self.likely_types(id).iter().any(|ty| ty.mentions(&is_lacking))
            };
            let (waiting, ready): (Vec<_>, Vec<_>) = pending.iter().partition(|id| waits(**id));
            // Classes that need each other get one try together.
            let (now, later) = if ready.is_empty() { (waiting, vec![]) } else { (ready, waiting) };
            self.side_by_side("probing constructors", now);
            pending = later;
        }
        // What takes something out of an object, or works on what it holds, needs one that holds something.
        let adds = |target: &Target| target.mutates && target.takes_arguments() && !removes(target);
        let (adding, others): (Vec<_>, Vec<_>) =
            mutators.into_iter().partition(|id| adds(&catalog.targets[*id]));
        self.side_by_side("probing", adding);
        self.side_by_side("probing", others);
    }

    fn side_by_side(&mut self, label: &'static str, mut ids: Vec<TargetId>) {
        ids.retain(|id| self.is_open(*id));
        let found =
            self.session.each_target(label, &ids, |id| self.probe(id, &self.known, Lenders::Nobody, false));
        for (id, probing) in ids.into_iter().zip(found) {
            if let Some(probing) = probing {
                self.known.add(id, probing);
            }
        }
    }
}
