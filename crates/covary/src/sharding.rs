//! What a shard is asked to do, and what it leaves for `report`.

use std::collections::BTreeSet;

use covary_core::document::Document;
use covary_core::names::short_id;
use covary_core::shard::{Internal, Shard, share};
use covary_core::target::TargetId;

use crate::exit::Exit;
use crate::project::Project;
use crate::relations;

const MAX_SHARDS: usize = 10_000;
pub const RELATION_FILES: &str = "relation files";
pub const SOURCE: &str = "source or tests";

#[derive(Clone, Copy)]
pub struct ShardNumber {
    pub index: usize,
    pub count: usize,
}

pub fn part(text: &str) -> Result<ShardNumber, String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
    let fits = |(index, count): &(usize, usize)| (1..=*count).contains(index) && *count <= MAX_SHARDS;
    let (index, count) = numbers
        .filter(fits)
        .ok_or(format!("expected I/N, with I from 1 to N, and N at most {MAX_SHARDS}"))?;
    Ok(ShardNumber { index, count })
}

impl Project {
    /// Those of these targets that fall to this shard, or all of them. Targets that weigh nothing are shared out too.
    pub fn own_targets(&self, weighed: impl IntoIterator<Item = (TargetId, usize)>) -> BTreeSet<TargetId> {
        let Some(ShardNumber { index, count }) = self.options.shard else {
            return weighed.into_iter().map(|(id, _)| id).collect();
        };
        let (heavy, light): (Vec<_>, Vec<_>) = weighed.into_iter().partition(|(_, weight)| *weight > 0);
        let own = |all: Vec<(TargetId, usize)>| {
            let items: Vec<_> =
                all.iter().map(|(id, weight)| (&*self.catalog().targets[*id].id, 1.max(*weight))).collect();
            share(&items, index, count).into_iter().map(move |place| all[place].0)
        };
        own(heavy).chain(own(light)).collect()
    }

    /// What is the same on every machine that runs a shard of one command.
    pub fn common(&self) -> [(&'static str, String); 4] {
        let own = &self.settings;
        let mutation = &self.options.mutation;
        let scope =
            (&self.file, &own.only, &own.exclude, &own.operators, mutation.by, &own.cargo, own.no_tests);
        let limits =
            (own.trials, own.timeout, &own.allow, own.unconfined, own.keep_recorded_text, &own.test_args);
        let gates = (own.fail_under, own.strictness, mutation.in_diff.is_some());
        [
            ("version of Covary", env!("CARGO_PKG_VERSION").into()),
            (SOURCE, self.code.digest()),
            (RELATION_FILES, relations::digest(&self.folder)),
            ("options", short_id(&[&format!("{scope:?} {limits:?} {gates:?}")])),
        ]
    }

    /// Marks the document as this shard's, if this is one.
    pub fn stamp(&self, document: &mut Document, mut internal: Internal, exit: Exit) {
        let Some(ShardNumber { index, count }) = self.options.shard else { return };
        internal.common.extend(self.common().map(|(name, digest)| (name.to_owned(), digest)));
        let owners = document.relations.iter().flatten().map(|entry| &entry.claim.target);
        let ids: BTreeSet<&String> =
            document.targets.iter().flatten().map(|entry| &entry.id).chain(owners).collect();
        let places = self.catalog().targets.iter().map(|target| &target.id).zip(0..);
        internal
            .places
            .extend(places.filter(|(id, _)| ids.contains(id)).map(|(id, place)| (id.clone(), place)));
        let strictness = self.settings.strictness;
        internal.fail_on_undetermined = strictness.fail_on_undetermined;
        internal.require_both_kinds = strictness.require_both_kinds;
        document.shard = Some(Shard { index, count, internal: Internal { exit: exit.code(), ..internal } });
    }
}
