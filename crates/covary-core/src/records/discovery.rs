//! Finds which fields of its records a target ignores, which move its answer and which way, and where it nearly does
//! either. It proposes laws to the gate, and reads the fields' effects from what became of them.

use std::collections::HashMap;

use super::changes::{AnswerPart, Way, changes, fields, spec};
use super::conclusion::{Field, Tried};
use super::watch::{NOISY, watch, waver};
use crate::gate::{Findings, Gate};
use crate::generate::{Pool, Stream};
use crate::infer::Proposal;
use crate::law::Spec;
use crate::runner::Runner;

pub fn discover(gate: &Gate, runner: &mut dyn Runner) -> Findings {
    let domain = &gate.profile.domain;
    let owner = gate.owner(domain);
    let pool = Pool::new(gate.world, gate.id, domain, gate.budget.seed, Stream::Check);
    let mut found = Findings { domain: domain.clone(), ..Findings::default() };
    let Some(records) = pool.records() else {
        return Findings { obstacle: Some("it has no `inputs`"), ..found };
    };
    let fields = fields(records, gate.world.target(gate.id));
    let changes = changes(&fields, records);
    let parts = watch(records, &fields, owner, runner, &mut found);

    let mut proposals = Vec::new();
    let mut meanings = HashMap::new();
    for (number, change) in changes.iter().enumerate() {
        for (part, way) in parts.iter().flat_map(|part| Way::ALL.map(|way| (part, way))) {
            let Some(spec) = spec(&gate.world.target(gate.id).path, change, part, way) else { continue };
            let topic = proposals.len().to_string();
            meanings.insert(topic.clone(), (change, part, way));
            proposals.push(Proposal {
                // Fields of two records need not make a valid third.
                spec: Spec { discard_refused: true, ..spec },
                topic,
                change: number.to_string(),
                backed: change.is_backed,
                needs_movement: way.is_direction(),
                ..Proposal::default()
            });
        }
    }
    let (candidates, by_clock) = gate.try_given(proposals, runner);
    found.by_clock = by_clock;
    let mut all = Vec::new();
    for candidate in &candidates {
        let (change, part, way) = meanings[&candidate.proposal.topic];
        all.push(Tried { change, part, way, candidate });
    }

    let evidence: Vec<_> = all.iter().flat_map(Tried::evidence).collect();
    let wavering = waver(&evidence, &parts, owner, runner);
    found.unsteady.extend(wavering.iter().map(|place| place.path()).filter(|path| !path.is_empty()));
    all.retain(|own| !wavering.contains(&own.part.place));
    if all.is_empty() && !wavering.is_empty() {
        found.obstacle = Some(NOISY);
    }
    // A part that nothing has moved would make any law true.
    let is_live = |part: &AnswerPart| {
        let has_moved = |own: &Tried| own.candidate.has_moved() || own.candidate.moves > 0;
        all.iter().any(|own| own.part.place == part.place && has_moved(own))
            || (found.obstacle.is_none() && part.place.0.is_empty())
    };
    let live: Vec<&Tried> = all.iter().filter(|own| is_live(own.part)).collect();
    if live.is_empty() {
        return found;
    }
    found.obstacle = None;
    for (at, field) in fields.iter().enumerate() {
        let own = live.iter().copied().filter(|own| own.change.field == at).collect();
        Field { name: field.path(), own, gate }.conclude(&mut found, runner);
    }
    found
}
