//! Gathers the proposals of every family.

use super::law_builder::{LawBuilder, Options, Proposal};
use super::{collections, data, geometry, numbers, objects, pairs, promises, space, text};
use crate::catalog::{Inputs, Kind, TargetId};
use crate::domain::World;
use crate::profiling::Profiles;
use crate::space::mentions_figure;
use crate::value::Op;

/// A law that passes more options than this is too long to read.
const MAX_OPTIONS: usize = 4;

/// Proposals for the target with every parameter in play, and again with its options left at their defaults.
pub fn propose(world: &World, profiles: &Profiles, id: TargetId) -> Vec<Proposal> {
    let Some(profile) = profiles.get(&id) else { return vec![] };
    let builder = |options| LawBuilder::new(world, profiles, id, profile, options);
    let full = builder(Options::All);
    let minimal = builder(Options::None);
    if full.target.policy.inputs == Inputs::Spatial
        || (full.target.single && mentions_figure(&profile.returns))
    {
        return spatial(full);
    }
    if profile.copies && !profile.changes_first {
        pairs::gives_an_equal(&minimal);
        promises::propose(&minimal);
        return minimal.finish();
    }
    // Moving a point builds it again, so such a law about its constructor would compare a call with itself.
    if full.target.kind == Kind::Constructor && full.is_named_point(&profile.returns) {
        objects::propose(&minimal);
        return minimal.finish();
    }
    // That an unrelated change leaves a hash or a text alone is no news. What matters of these is promised.
    if matches!(full.target.kind, Kind::Operator(Op::Eq | Op::Ne | Op::Hash | Op::Repr | Op::Bool)) {
        pairs::propose(&minimal);
        promises::propose(&minimal);
        return minimal.finish();
    }
    let options: Vec<usize> = full.params().filter(|param| minimal.names[*param].is_none()).collect();
    let forms = match options.len() {
        0 => vec![full],
        1..=MAX_OPTIONS => vec![full, minimal],
        _ => [minimal]
            .into_iter()
            .chain(options.into_iter().take(3 * MAX_OPTIONS).map(|option| builder(Options::Only(option))))
            .collect(),
    };
    let mut all: Vec<Proposal> = Vec::new();
    for builder in forms {
        for family in [
            numbers::propose,
            collections::propose,
            data::propose,
            text::propose,
            geometry::propose,
            objects::propose,
            pairs::propose,
            promises::propose,
        ] {
            family(&builder);
        }
        all.extend(builder.finish());
    }
    all
}

/// The usual families apply only to what such a target returns for its plain arguments.
fn spatial(builder: LawBuilder) -> Vec<Proposal> {
    let is_accessor = builder.target.kind == Kind::Property || builder.target.name().starts_with("set_");
    if is_accessor && !builder.target.computes {
        return vec![];
    }
    space::propose(&builder);
    if builder.target.scene.is_none() {
        pairs::propose(&builder);
    }
    let has_plain_arguments = builder
        .params()
        .skip(usize::from(builder.target.has_receiver()))
        .all(|param| !mentions_figure(builder.ty(param)));
    if has_plain_arguments
        && !builder.profile.in_place
        && builder.returns() != crate::catalog::Type::Unknown
        && !mentions_figure(&builder.returns())
    {
        [numbers::propose, collections::propose, text::propose].iter().for_each(|family| family(&builder));
    }
    builder.finish()
}
