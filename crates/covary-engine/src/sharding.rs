//! What a shard is asked to do, and what it leaves for `report`.

use std::collections::BTreeSet;

use covary_core::catalog::TargetId;
use covary_core::document::shard::Internal;
use covary_core::names::short_id;
use covary_core::shard::share;
use covary_language::Section;

use crate::options::ShardNumber;
use crate::project::Project;
use crate::relations;
use crate::staleness::digest;

pub const RELATION_FILES: &str = "relation files";
pub const SOURCE: &str = "source or tests";

impl Project<'_> {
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
        let own = self.settings;
        let mutation = &self.options.mutation;
        let scope = (&self.context.file, &own.only, &own.exclude, &own.operators, mutation.by, own.no_tests);
        let limits =
            (own.trials, own.timeout, &own.allow, own.unconfined, own.keep_recorded_text, &own.test_args);
        let gates = (own.fail_under, own.strictness, mutation.in_diff.is_some());
        [
            ("version of Covary", env!("CARGO_PKG_VERSION").into()),
            (
                SOURCE,
                short_id(&[&self.program.files().iter().filter_map(|path| digest(path)).collect::<String>()]),
            ),
            (RELATION_FILES, relations::digest(self.folder)),
            (
                "options",
                short_id(&[&format!("{scope:?} {limits:?} {gates:?}"), &self.options.language_options]),
            ),
        ]
    }

    /// If this is a shard, adds to what it leaves for `report`.
    pub fn leave_for_report(&self, internal: impl FnOnce() -> Internal) {
        if self.options.shard.is_some() {
            self.events.result(Section::Shard(internal().into()));
        }
    }

    /// What every shard leaves.
    pub fn stamp(&self) -> Internal {
        Internal {
            common: self.common().map(|(name, digest)| (name.to_owned(), digest)).into(),
            places: self.catalog().targets.iter().map(|target| target.id.clone()).zip(0..).collect(),
            ..Internal::default()
        }
    }
}
