//! Landlock. It holds where code outwits the supervisor, as by changing a path while that is being judged.

use std::io;
use std::path::Path;

use landlock::{
    ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
    path_beneath_rules,
};

use super::files::{DEVICES, SHARED_MEMORY};
use crate::{Policy, Role};

/// The first version forbids moving a file between two folders even where both may be written to.
const OLDEST: i64 = 2;
const ASK_FOR_VERSION: u32 = 1;

pub fn build(policy: &Policy) -> Result<Option<RulesetCreated>, RulesetError> {
    // SAFETY: with this flag, the call takes no structure.
    let offered =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_FOR_VERSION) };
    let version = offered.min(policy.landlock);
    if version < OLDEST || policy.permissions.unconfined {
        return Ok(None);
    }
    let writing = AccessFs::from_write(if version == OLDEST { ABI::V2 } else { ABI::V3 });
    let mut rules = Ruleset::default().handle_access(writing)?;
    if version >= 6 {
        rules = rules.scope(Scope::Signal)?;
    }
    let allowed = if policy.role == Role::Call { &[][..] } else { &policy.permissions.write };
    let system = DEVICES.iter().chain(&[SHARED_MEMORY, "/proc"]).map(Path::new);
    let paths = policy.own.iter().chain(allowed).map(|path| path.as_path()).chain(system);
    let mut rules = rules.create()?;
    for path in paths {
        let access = if path.is_dir() { writing } else { writing & AccessFs::from_file(ABI::V3) };
        rules = rules.add_rules(path_beneath_rules([path], access))?;
    }
    Ok(Some(rules))
}

pub fn enter(rules: Option<RulesetCreated>) -> io::Result<()> {
    rules.map(RulesetCreated::restrict_self).transpose().map(drop).map_err(|_| io::Error::last_os_error())
}
