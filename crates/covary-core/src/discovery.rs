//! Discovery for one target: a hunt for accidents, and then the families of laws that suit its inputs propose, and
//! the gate decides.

use std::sync::Arc;

use crate::adequacy::{Probe, search};
use crate::catalog::{Input, Inputs};
use crate::evidence::listed;
use crate::gate::{Findings, Gate, Steering};
use crate::hunt::{Hunted, empty_frame, hunt};
use crate::infer::propose;
use crate::profiling::Profiles;
use crate::records;
use crate::runner::Runner;
use crate::value::Call;

/// Code with probes, in which inputs are sought for what the usual ones miss, so that laws are gated there too.
pub struct Probed<'a> {
    pub probes: &'a [Probe],
    pub runner: &'a mut dyn Runner,
}

pub struct Discovery {
    pub findings: Findings,
    /// The text of every law that was proposed.
    pub proposed: Vec<String>,
    /// If there was a search for new code, the inputs that reached any.
    pub pioneers: Option<Vec<Input>>,
}

/// `profiles` are those of the targets that a law may pair this one with.
pub fn discover(
    gate: &Gate,
    profiles: &Profiles,
    runner: &mut dyn Runner,
    mut probed: Option<Probed>,
    steering: Option<Steering>,
) -> Discovery {
    let target = gate.world.target(gate.id);
    if target.policy.inputs == Inputs::Given {
        return Discovery { findings: records::discover(gate, runner), proposed: vec![], pioneers: None };
    }
    let proposals = propose(gate.world, profiles, gate.id);
    let proposed = proposals.iter().map(|proposal| proposal.spec.claim()).collect();
    let mut profile = gate.profile.clone();
    let mut pioneers = None;
    // The examples of what builds objects would change the inputs of other targets.
    if let Some(Probed { probes, runner }) = &mut probed
        && !proposals.is_empty()
        && !target.is_builder()
    {
        let searched = search(gate.world, gate.id, &profile, probes, gate.budget.seed, *runner);
        profile.domain.examples.extend(searched.examples);
        profile.searched = searched.tried;
        pioneers = Some(searched.pioneers);
    }
    let hunter: &mut dyn Runner = match &mut probed {
        Some(probed) => probed.runner,
        None => runner,
    };
    let hunted = match target.policy.inputs {
        Inputs::Generated => hunt(gate, profiles, pioneers.as_deref().unwrap_or_default(), hunter),
        // Most of what goes wrong in a scene may be the stand-in's doing.
        _ => Hunted { accidents: Vec::from_iter(empty_frame(gate, hunter)), accepted: vec![] },
    };
    profile.hunted = hunted.accepted;

    let catalog = gate.world.catalog;
    let is_lazy =
        |call: &Call| catalog.target_of(call).and_then(|id| profiles.get(&id)).is_some_and(|own| own.is_lazy);
    let paste = |calls: &[Arc<Call>]| {
        (gate.paste)(&Vec::from_iter(
            calls.iter().map(|own| if is_lazy(own) { listed(own) } else { own.clone() }),
        ))
    };
    let mut findings = Gate { profile: &profile, paste: &paste, ..*gate }.run(proposals, runner, steering);
    let accidents = hunted.accidents.iter().filter(|_| findings.effect.is_none());
    findings
        .candidates
        .extend(accidents.filter_map(|own| own.finding(gate.id, gate.saved, catalog, gate.paste)));
    Discovery { findings, proposed, pioneers }
}
