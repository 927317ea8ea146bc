//! What woven code calls. It keeps its state on a board, which in a test is a file that Covary has named.

use std::os::fd::AsRawFd;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

/// For `mutant` and `canary`.
pub const NONE: u32 = u32::MAX;
/// Of sites or probes, and of units.
pub const SITES: usize = 1 << 20;
pub const UNITS: usize = 1 << 17;
/// Where a test's child has the board open, even if its environment was cleared.
const DESCRIPTOR: i32 = 917;
/// The exit code of a test that has used up its turns.
const ENDLESS: i32 = 117;

#[repr(C)]
pub struct Board {
    pub mutant: AtomicU32,
    /// A site that panics when it is reached.
    pub canary: AtomicU32,
    /// Turns of loops and entries into functions, or in code with probes, statements.
    pub steps: AtomicU64,
    pub limit: AtomicU64,
    /// Whether going past the limit unwinds, as in a worker, rather than ending the process.
    pub unwinds: AtomicU64,
    pub units: [AtomicU8; UNITS],
    pub sites: [AtomicU8; SITES],
}

/// What a call unwinds with when it has gone past the limit.
pub struct OverBudget;

static BOARD: AtomicPtr<Board> = AtomicPtr::new(std::ptr::null_mut());

#[inline(always)]
pub fn board() -> &'static Board {
    // SAFETY: the pointer is null, or else that of a mapping of a board's size which is never unmapped.
    unsafe { BOARD.load(Relaxed).as_ref() }.unwrap_or_else(open)
}

/// It allocates nothing, since it may be called from a global allocator.
#[cold]
fn open() -> &'static Board {
    let file = crate::system::open_named_by(c"COVARY_BOARD")
        .or_else(|| crate::system::inherited(DESCRIPTOR, size_of::<Board>()));
    let mapped =
        crate::system::map(size_of::<Board>(), file.as_ref().map(AsRawFd::as_raw_fd)).cast::<Board>();
    // SAFETY: the mapping has a board's size, and any bytes are a valid board.
    let board = unsafe { &*mapped };
    if file.is_none() {
        board.mutant.store(NONE, Relaxed);
        board.canary.store(NONE, Relaxed);
        board.limit.store(u64::MAX, Relaxed);
    }
    BOARD.store(mapped, Relaxed);
    board
}

/// Notes that the site was reached, and gives the number of the mutant that is switched on.
pub fn at(site: u32) -> u32 {
    let board = board();
    board.sites[site as usize % SITES].store(1, Relaxed);
    if board.canary.load(Relaxed) == site {
        canary();
    }
    board.mutant.load(Relaxed)
}

#[cold]
fn canary() {
    panic!("a failure that Covary forced");
}

pub fn enter(unit: u32) {
    board().units[unit as usize % UNITS].store(1, Relaxed);
    turn();
}

/// Threads may lose one another's counts, which only makes the limit a little later.
#[inline(always)]
fn step(board: &Board) {
    let steps = board.steps.load(Relaxed) + 1;
    board.steps.store(steps, Relaxed);
    if steps > board.limit.load(Relaxed) {
        stop(board);
    }
}

pub fn turn() {
    step(board());
}

#[cold]
fn stop(board: &Board) {
    if board.unwinds.load(Relaxed) == 0 {
        crate::system::exit(ENDLESS);
    } else if !std::thread::panicking() {
        std::panic::resume_unwind(Box::new(OverBudget));
    }
}

pub fn probe(number: u32) {
    let board = board();
    board.sites[number as usize % SITES].store(1, Relaxed);
    step(board);
}

/// The probe of this number if the test is true, and else the next.
pub fn branch(number: u32, test: bool) -> bool {
    probe(number + u32::from(!test));
    test
}
