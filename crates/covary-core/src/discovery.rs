//! Discovery for one target: the families of laws that suit its inputs propose, and the gate decides.

use crate::adequacy::{Probe, search};
use crate::catalog::{Input, Inputs};
use crate::gate::{Findings, Gate, Steering};
use crate::infer::propose;
use crate::profiling::Profiles;
use crate::records;
use crate::runner::Runner;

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
    probed: Option<Probed>,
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
    if let Some(Probed { probes, runner }) = probed
        && !proposals.is_empty()
        && !target.is_builder()
    {
        let searched = search(gate.world, gate.id, &profile, probes, gate.budget.seed, runner);
        profile.domain.examples.extend(searched.examples);
        profile.searched = searched.tried;
        pioneers = Some(searched.pioneers);
    }
    let findings = Gate { profile: &profile, ..*gate }.run(proposals, runner, steering);
    Discovery { findings, proposed, pioneers }
}
