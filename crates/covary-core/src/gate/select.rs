//! Chooses the few laws worth keeping: the strongest, those that kill most, and the most different.

use super::candidate::Candidate;

/// A law worth less than this is kept only for a target that would have none.
const WORTHWHILE: i32 = 50;
/// And one worth less than this not even then, whatever it detects.
const DULL: i32 = 45;
const NOTABLE: i32 = 78;
/// Wrong code keeps these too.
const SYMMETRIES: [&str; 3] = ["translate", "rotate", "enlarge"];
pub const WORTHLESS: i32 = 34;
/// What a law gains by detecting mutants that those chosen before it miss: for any, and for each bit.
const KILL_WORTH: (i32, i32) = (16, 4);

/// Whether another living candidate makes this one redundant, and which.
pub fn implied_by(candidates: &[Candidate], place: usize) -> Option<usize> {
    stronger_than(candidates, place).next()
}

pub fn stronger_than(candidates: &[Candidate], place: usize) -> impl Iterator<Item = usize> {
    let own = &candidates[place];
    let outranks = move |other: usize| {
        (candidates[other].proposal.worth, std::cmp::Reverse(other))
            > (own.proposal.worth, std::cmp::Reverse(place))
    };
    (0..candidates.len()).filter(move |other| *other != place && candidates[*other].is_alive()).filter(
        move |other| {
            let stronger = &candidates[*other];
            stronger.implies(own)
                && if own.implies(stronger) {
                    outranks(*other)
                } else {
                    stronger.conditions <= own.conditions
                }
        },
    )
}

/// Whether the law that this one rests on, if any, is standing.
pub fn is_grounded(candidates: &[Candidate], place: usize) -> bool {
    let provides = |other: &Candidate, (topic, effect): &(String, &str)| {
        other.is_alive()
            && other.proposal.topic == *topic
            && other.proposal.effect == *effect
            && (other.proposal.part.is_empty() || other.proposal.part == candidates[place].proposal.part)
    };
    candidates[place]
        .proposal
        .needs
        .as_ref()
        .is_none_or(|needed| candidates.iter().any(|other| provides(other, needed)))
}

/// Whether it says that a change to some parameter makes no difference, where hardly any change does.
pub fn is_about_idle_input(candidates: &[Candidate], place: usize) -> bool {
    let own = &candidates[place].proposal;
    let Some((_, param)) = own.topic.split_once(':') else { return false };
    let is_ignored = |kind: &&str| {
        candidates.iter().any(|other| {
            other.proposal.topic.split_once(':') == Some((kind, param))
                && (other.proposal.effect, &other.proposal.part) == ("same", &own.part)
                && other.conditions == 0
                && other.subject.tally.trials() > 0
                && other.failure_rate() < 0.4
        })
    };
    // A validator turns down nearly all text, whatever is done to it, and a law that it always keeps still counts.
    let is_alive = candidates[place].is_alive();
    own.effect == "same"
        && own.promise.is_none()
        && !own.spatial
        && (["scale", "shift", "negate"].iter().all(is_ignored)
            || (!is_alive && ["rename", "reverse", "repeat"].iter().all(is_ignored)))
}

/// Laws of one family tell much the same story, even where none implies another.
pub fn family(candidate: &Candidate) -> &str {
    match candidate.proposal.topic.split([':', ' ']).next().unwrap_or_default() {
        "negate" if candidate.proposal.effect == "negated" => "scale",
        "step" if candidate.proposal.effect == "same" => "ignore",
        "reverse" => "reorder",
        "absorb" => "separator",
        other => other,
    }
}

/// The places of up to `room` living candidates, best first.
pub fn select(candidates: &[Candidate], room: usize) -> Vec<usize> {
    let mut left: Vec<usize> = (0..candidates.len())
        .filter(|place| {
            candidates[*place].is_alive()
                && !candidates[*place].proposal.is_check
                && (candidates[*place].proposal.worth >= DULL || candidates[*place].proposal.spatial)
                && !is_about_idle_input(candidates, *place)
                && is_grounded(candidates, *place)
                && implied_by(candidates, *place).is_none()
        })
        .collect();
    let mut chosen: Vec<usize> = Vec::new();
    while chosen.len() < room {
        let merit = |place: usize| {
            let candidate = &candidates[place];
            let others = || chosen.iter().map(|other| &candidates[*other]);
            let repeats = others()
                .filter(|other| {
                    family(other) == family(candidate)
                        && (!candidate.proposal.spatial
                            || other.proposal.topic == candidate.proposal.topic
                            || other.proposal.part == candidate.proposal.part)
                })
                .count() as i32;
            // A function should be pinned from both sides: by what must not move, and by what must.
            let balances = !chosen.is_empty()
                && !candidate.proposal.spatial
                && others().all(|other| other.is_directional() != candidate.is_directional());
            // Of a scene's parts, each should be looked at.
            let part = &candidate.proposal.part;
            let is_unseen = candidate.proposal.spatial
                && !part.is_empty()
                && others().all(|other| other.proposal.part != *part);
            let caught = others().filter_map(|other| other.kills).fold(0, |all, kills| all | kills);
            let gain = (candidate.kills.unwrap_or(0) & !caught).count_ones() as i32;
            // Nearly any spatial code has dozens of true laws. Past the first few, one must add something.
            if candidate.proposal.spatial
                && chosen.len() >= 2
                && gain == 0
                && (candidate.proposal.worth - 13 * repeats < NOTABLE
                    || SYMMETRIES.contains(&family(candidate)))
            {
                return 0;
            }
            candidate.proposal.worth - 13 * repeats
                + if is_unseen { 10 } else { 0 }
                + if gain > 0 { KILL_WORTH.0 + KILL_WORTH.1 * gain } else { 0 }
                + if balances && candidate.proposal.worth >= WORTHWHILE { 30 } else { 0 }
        };
        let floor = if chosen.is_empty() { WORTHLESS } else { WORTHWHILE };
        let Some(best) = left
            .iter()
            .copied()
            .filter(|place| merit(*place) >= floor)
            .max_by_key(|place| (merit(*place), std::cmp::Reverse(*place)))
        else {
            break;
        };
        left.retain(|place| *place != best && !candidates[best].implies(&candidates[*place]));
        chosen.push(best);
    }
    chosen
}
