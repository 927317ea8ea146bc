//! Tries the inputs that a model has proposed.

use covary_core::catalog::{Input, Inputs, TargetId, Type};
use covary_core::document::Finding;
use covary_core::domain::World;
use covary_core::hunt::take_up;
use covary_core::names::short_id;
use covary_core::value::fingerprint;

use super::examiner::GateExaminer;

impl GateExaminer<'_, '_> {
    /// Whether no call has returned only because it takes text or data of a form that was not hit upon.
    pub(super) fn awaits_inputs(&self, id: TargetId) -> bool {
        let known = &self.profiler.known;
        let required = || known.world.target(id).params.iter().filter(|param| !param.optional);
        let is_object = |ty: &Type| matches!(ty, Type::Object(_));
        let is_formed =
            |ty: &Type| matches!(ty, Type::Str(..) | Type::Bytes(_) | Type::Dict(..) | Type::Json);
        known.lacks_inputs(id)
            && !required().any(|param| param.ty.mentions(&is_object))
            && required()
                .any(|param| param.ty.mentions(&is_formed) || param.guesses.first().is_some_and(is_formed))
    }

    pub(super) fn take_up(&mut self, offers: &[(TargetId, Vec<Input>)]) -> Vec<Finding> {
        let session = self.mutants.session;
        for (id, inputs) in offers {
            if self.awaits_inputs(*id) {
                let mut caller = session.plain.lease(self.task(*id));
                self.profiler.try_with(*id, inputs, &mut *caller);
                self.profile(&[]);
            }
        }
        let known = &self.profiler.known;
        let is_ready = |(id, _): &&(TargetId, Vec<Input>)| {
            known.is_repeatable(*id)
                && !self.effects.contains_key(id)
                && known.world.target(*id).policy.inputs == Inputs::Generated
        };
        let offers = Vec::from_iter(offers.iter().filter(is_ready));
        let world = World { catalog: known.world.catalog, domains: self.domains.clone() };
        let cache = self.mutants.cache("offered");
        let found = session.scheduler.map(&offers, |(id, inputs)| {
            let name = &world.target(*id).id;
            let retired =
                Vec::from_iter(self.saved.claims(*id, world.catalog).into_iter().filter(|own| own.1));
            let key = short_id(&[&self.key([*id].into()), &fingerprint(&(inputs, retired)).to_string()]);
            cache.get(name, &key).unwrap_or_else(|| {
                let pool = session.probed().ok().flatten().map_or(&session.plain, |own| &own.pool);
                let found = self.with_gate(*id, &world, pool, |gate, runner| {
                    let (accepted, accidents) = take_up(gate, &known.profiles, inputs, runner);
                    let findings = accidents
                        .iter()
                        .filter_map(|own| own.finding(*id, gate.saved, world.catalog, gate.paste));
                    (accepted, Vec::from_iter(findings))
                });
                session.save_footprint();
                cache.put(name, &[&key], [], &found);
                found
            })
        });
        let mut findings = Vec::new();
        for ((id, _), (accepted, own)) in offers.into_iter().zip(found) {
            self.offered.insert(*id, accepted);
            findings.extend(own);
        }
        findings
    }
}
