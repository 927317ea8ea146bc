//! A snapshot tool that is told to update accepts any result, so its tests could kill no mutant.

use std::process::Command;

/// The variables by which the usual tools are told.
const UPDATING: [&str; 13] = [
    "BLESS",
    "INSTA_FORCE_PASS",
    "INSTA_FORCE_UPDATE",
    "INSTA_FORCE_UPDATE_SNAPSHOTS",
    "K9_UPDATE_SNAPSHOTS",
    "REGENERATE_GOLDENFILES",
    "SNAPSHOTS",
    "SNAPSHOT_UPDATE",
    "TRYBUILD",
    "TRYCMD",
    "UPDATE_EXPECT",
    "UPDATE_GOLDENFILES",
    "UPDATE_SNAPSHOTS",
];

pub fn freeze(command: &mut Command) {
    for name in UPDATING {
        command.env_remove(name);
    }
    // These also outrank the tools' files of settings.
    command.envs([("INSTA_UPDATE", "no"), ("INSTA_FORCE_PASS", "0"), ("EXPECTTEST_ACCEPT", "")]);
}
