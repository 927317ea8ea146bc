//! Asks git, without changing its state.

use std::path::Path;
use std::process::{Command, Stdio};

use covary_files::decode::{UTF_8, decode};

pub fn git(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    run(&mut command(folder), arguments)
}

/// Writes the files of a commit to `out`, by way of an index of its own.
pub fn check_out(top: &Path, commit: &str, index: &Path, out: &Path) -> Result<(), String> {
    let prefix = format!("--prefix={}/", out.display());
    for arguments in [&["read-tree", commit][..], &["checkout-index", "--all", "--force", &prefix]] {
        let settings = [
            "core.splitIndex=false",
            "core.sparseCheckout=false",
            "core.fsmonitor=false",
            "core.hooksPath=/dev/null",
        ];
        run(
            command(top).env("GIT_INDEX_FILE", index).args(settings.into_iter().flat_map(|own| ["-c", own])),
            arguments,
        )?;
    }
    Ok(())
}

fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .args(["--no-optional-locks", "-c", "core.quotePath=false"])
        .current_dir(folder)
        .stdin(Stdio::null());
    command
}

fn run(command: &mut Command, arguments: &[&str]) -> Result<String, String> {
    let output = command.args(arguments).output().map_err(|error| format!("cannot run git: {error}"))?;
    if output.status.success() {
        return Ok(decode(&output.stdout, UTF_8).text);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(complaint.lines().next().unwrap_or("git failed").trim_start_matches("fatal: ").into())
}
