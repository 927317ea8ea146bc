//! Gathers the proposals of every family.

use std::collections::BTreeMap;

use super::form::{Form, Proposal};
use super::{collections, geometry, numbers, objects, pairs, text};
use crate::domain::World;
use crate::study::Profile;
use crate::target::TargetId;

pub type Profiles = BTreeMap<TargetId, Profile>;

/// Proposals for the target with every parameter in play, and again with its options left at their defaults.
pub fn propose(world: &World, profiles: &Profiles, id: TargetId) -> Vec<Proposal> {
    let Some(profile) = profiles.get(&id) else { return vec![] };
    let full = Form::new(world, profiles, id, profile, false);
    if profile.copies && !profile.changes_first {
        pairs::gives_an_equal(&full);
        return full.finish();
    }
    let minimal =
        Some(Form::new(world, profiles, id, profile, true)).filter(|minimal| minimal.names != full.names);
    let mut all: Vec<Proposal> = Vec::new();
    for form in [full].into_iter().chain(minimal) {
        for family in [
            numbers::propose,
            collections::propose,
            text::propose,
            geometry::propose,
            objects::propose,
            pairs::propose,
        ] {
            family(&form);
        }
        all.extend(form.finish());
    }
    all
}
