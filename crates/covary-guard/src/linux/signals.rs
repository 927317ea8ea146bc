//! Whether a signal stays among the guarded processes.

/// `target` is as `kill` takes it, and `root` is the process from which they all descend.
pub fn is_within(target: i32, root: u32) -> bool {
    let root = root as i32;
    match target {
        // The caller's own group, which lies in a session of its own.
        0 => true,
        -1 => false,
        1.. => descends(target, root),
        _ => {
            let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
            let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
            ids.filter(|id| parent_and_group(*id).is_some_and(|(_, group)| -group == target))
                .all(|id| descends(id, root))
        }
    }
}

/// A process that is gone cannot be harmed.
fn descends(mut id: i32, root: i32) -> bool {
    while id != root {
        match parent_and_group(id) {
            Some((0, _)) => return false,
            Some((parent, _)) => id = parent,
            None => return rustix::process::Pid::from_raw(id).is_none_or(is_gone),
        }
    }
    true
}

fn is_gone(id: rustix::process::Pid) -> bool {
    rustix::process::test_kill_process(id) == Err(rustix::io::Errno::SRCH)
}

fn parent_and_group(id: i32) -> Option<(i32, i32)> {
    let status = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    let after_name = status.rsplit(|byte| *byte == b')').next()?;
    let mut numbers = str::from_utf8(after_name).ok()?.split_whitespace().skip(1).map(str::parse);
    numbers.next()?.ok().zip(numbers.next()?.ok())
}
