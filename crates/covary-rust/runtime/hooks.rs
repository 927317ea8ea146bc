//! What woven code calls. It keeps its state in flags, which in a test are a file that Covary has named.

use std::os::fd::AsRawFd;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64};

/// For `mutant` and `canary`.
pub const NONE: u32 = u32::MAX;
/// Of sites or probes, and of units.
pub const SITES: usize = 1 << 20;
pub const UNITS: usize = 1 << 17;
/// Where a test's child has the flags open, even if its environment was cleared.
const DESCRIPTOR: i32 = 917;
/// The exit code of a test that has used up its turns.
const ENDLESS: i32 = 117;

#[repr(C)]
pub struct MutantFlags {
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

static FLAGS: AtomicPtr<MutantFlags> = AtomicPtr::new(std::ptr::null_mut());

#[inline(always)]
pub fn flags() -> &'static MutantFlags {
    // SAFETY: the pointer is null, or else that of a mapping of the right size which is never unmapped.
    unsafe { FLAGS.load(Relaxed).as_ref() }.unwrap_or_else(open)
}

/// It allocates nothing, since it may be called from a global allocator.
#[cold]
fn open() -> &'static MutantFlags {
    let file = crate::system::open_named_by(c"COVARY_FLAGS")
        .or_else(|| crate::system::inherited(DESCRIPTOR, size_of::<MutantFlags>()));
    let mapped = crate::system::map(size_of::<MutantFlags>(), file.as_ref().map(AsRawFd::as_raw_fd))
        .cast::<MutantFlags>();
    // SAFETY: the mapping has the right size, and any bytes are valid flags.
    let flags = unsafe { &*mapped };
    if file.is_none() {
        flags.mutant.store(NONE, Relaxed);
        flags.canary.store(NONE, Relaxed);
        flags.limit.store(u64::MAX, Relaxed);
    }
    FLAGS.store(mapped, Relaxed);
    flags
}

/// Notes that the site was reached, and gives the number of the mutant that is switched on.
pub fn at(site: u32) -> u32 {
    let flags = flags();
    flags.sites[site as usize % SITES].store(1, Relaxed);
    if flags.canary.load(Relaxed) == site {
        canary();
    }
    flags.mutant.load(Relaxed)
}

#[cold]
fn canary() {
    panic!("a failure that Covary forced");
}

pub fn enter(unit: u32) {
    flags().units[unit as usize % UNITS].store(1, Relaxed);
    turn();
}

/// Threads may lose one another's counts, which only makes the limit a little later.
#[inline(always)]
fn step(flags: &MutantFlags) {
    let steps = flags.steps.load(Relaxed) + 1;
    flags.steps.store(steps, Relaxed);
    if steps > flags.limit.load(Relaxed) {
        stop(flags);
    }
}

pub fn turn() {
    step(flags());
}

#[cold]
fn stop(flags: &MutantFlags) {
    if flags.unwinds.load(Relaxed) == 0 {
        crate::system::exit(ENDLESS);
    } else if !std::thread::panicking() {
        std::panic::resume_unwind(Box::new(OverBudget));
    }
}

pub fn probe(number: u32) {
    let flags = flags();
    flags.sites[number as usize % SITES].store(1, Relaxed);
    step(flags);
}

/// The probe of this number if the test is true, and else the next.
pub fn branch(number: u32, test: bool) -> bool {
    probe(number + u32::from(!test));
    test
}
