//! Starts users' code under a guard, notes what it does, and keeps its secrets. It knows no language.

// Only Linux has a guard to read all of a policy.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

#[cfg(not(unix))]
compile_error!("Covary needs a Unix system; on Windows, use WSL.");

mod activity;
mod footprint;
mod home;
mod keeper;
#[cfg(target_os = "linux")]
mod linux;
mod permissions;
mod policy;
mod private;
mod process;
pub mod secrets;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use activity::{Activity, Refusal, explain, is_explained};
pub use footprint::Footprint;
pub use permissions::{Permissions, Server};
pub use policy::{Guarded, Policy, Role, availability};
pub use private::PrivateFiles;
pub use process::{Group, cpu_seconds, end_all};

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
