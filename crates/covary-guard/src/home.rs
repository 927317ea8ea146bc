//! The empty folder that guarded code takes for the user's home.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Permissions;

/// Where toolchains keep their packages in the home folder, and the variables that tell them so.
const TOOLCHAINS: [(&str, &str); 4] = [
    ("PYTHONUSERBASE", ".local"),
    ("PYENV_ROOT", ".pyenv"),
    ("CARGO_HOME", ".cargo"),
    ("RUSTUP_HOME", ".rustup"),
];
const INSIDE_HOME: [&str; 4] = ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

pub fn real_home() -> Option<PathBuf> {
    std::env::home_dir()?.canonicalize().ok().filter(|home| home.parent().is_some())
}

/// Makes `stand_in` the command's home. It links to what the user has allowed in the real one.
pub fn set_up(command: &mut Command, stand_in: &Path, permissions: &Permissions) -> io::Result<()> {
    std::fs::create_dir_all(stand_in)?;
    command.env("HOME", stand_in);
    for name in INSIDE_HOME {
        command.env_remove(name);
    }
    let Some(home) = real_home() else { return Ok(()) };
    for (name, folder) in TOOLCHAINS {
        let usual = Some(home.join(folder)).filter(|folder| folder.exists());
        command.envs(std::env::var_os(name).or(usual.map(Into::into)).map(|value| (name, value)));
    }
    let mut allowed: Vec<PathBuf> = permissions.write.iter().chain(&permissions.read).cloned().collect();
    if allowed.iter().any(|path| home.starts_with(path)) {
        allowed.extend(home.read_dir()?.flatten().map(|entry| entry.path()));
    }
    // A folder comes before what it holds, which is then there already.
    allowed.sort();
    for path in allowed.iter().filter(|path| path.exists()) {
        let Ok(inside) = path.strip_prefix(&home) else { continue };
        let link = stand_in.join(inside);
        if link.symlink_metadata().is_err() {
            std::fs::create_dir_all(link.parent().unwrap_or(stand_in))?;
            std::os::unix::fs::symlink(path, link)?;
        }
    }
    Ok(())
}
