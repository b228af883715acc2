//! Stands between the process and its system: for CPU time, a virtual clock and allocation counts.

#![allow(unsafe_code, reason = "the standard library has no CPU clock, and hooks are unsafe")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use libc::{c_int, c_void, clockid_t, timespec};

type ReadClock = unsafe extern "C" fn(clockid_t, *mut timespec) -> c_int;

/// What the virtual clock reads at time zero. A peer may subtract from the present.
const EPOCH: Duration = Duration::from_secs(1_000_000);

thread_local! {
    static VIRTUAL_TIME: Cell<Option<Duration>> = const { Cell::new(None) };
    static CHARGED: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static SPINS: Cell<bool> = const { Cell::new(false) };
    static HEAP: Cell<Heap> = const { Cell::new(Heap { allocations: 0, bytes: 0 }) };
}

/// The time for which this thread has run, with what it was [charged](charge).
pub fn cpu_time() -> Duration {
    read_clock(libc::CLOCK_THREAD_CPUTIME_ID) + CHARGED.get()
}

/// Real time, even under the virtual clock.
pub fn real_time() -> Duration {
    read_clock(libc::CLOCK_MONOTONIC_RAW)
}

/// Real time, with what this thread was [charged](charge). It is as cheap to read as a game's clock.
pub fn game_time() -> Duration {
    real_time() + CHARGED.get()
}

/// The time for which all the process's other threads have run.
pub fn other_threads_cpu_time() -> Duration {
    let own = read_clock(libc::CLOCK_THREAD_CPUTIME_ID);
    read_clock(libc::CLOCK_PROCESS_CPUTIME_ID).saturating_sub(own)
}

fn read_clock(clock: clockid_t) -> Duration {
    let mut time = timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec` that outlives the call.
    unsafe { clock_gettime(clock, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Adds `time` to this thread's [`cpu_time`], as spinning for that long would. That lets a game with
/// a dear step play a long enough match for its rollbacks to be typical.
pub fn charge(time: Duration) {
    if SPINS.get() {
        let end = cpu_time() + time;
        while cpu_time() < end {}
    } else if !time.is_zero() {
        CHARGED.set(CHARGED.get() + time);
    }
}

/// Has this thread really spin for what it is [charged](charge), or no longer.
pub fn set_spinning(spins: bool) {
    SPINS.set(spins);
}

/// While this lives, its thread keeps to one core. Linux otherwise often wakes a worker on the core
/// of the thread that gave it work, which then waits for a time slice.
pub struct Pinned(#[cfg(target_os = "linux")] libc::cpu_set_t);

#[cfg(target_os = "linux")]
impl Pinned {
    /// Takes the `nth` of the cores that the thread may use. Nothing changes if there is none such.
    pub fn to_core(nth: usize) -> Self {
        // SAFETY: a set of zeros is valid, and the calls get the size of the set that they are given.
        unsafe {
            let [mut allowed, mut one]: [libc::cpu_set_t; 2] = std::mem::zeroed();
            libc::sched_getaffinity(0, size_of_val(&allowed), &raw mut allowed);
            let mut cores =
                (0..libc::CPU_SETSIZE as usize).filter(|&it| libc::CPU_ISSET(it, &allowed));
            cores.nth(nth).into_iter().for_each(|core| libc::CPU_SET(core, &mut one));
            libc::sched_setaffinity(0, size_of_val(&one), &raw const one);
            Self(allowed)
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Pinned {
    pub fn to_core(_: usize) -> Self {
        Self()
    }
}

#[cfg(target_os = "linux")]
impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: the call gets the size of the set that it is given.
        unsafe { libc::sched_setaffinity(0, size_of_val(&self.0), &raw const self.0) };
    }
}

/// While this lives, its thread's `Instant` and `SystemTime` say what they are told. The peers read
/// those, and would otherwise have to play in real time.
pub struct VirtualClock(());

impl VirtualClock {
    pub fn start() -> Self {
        let clock = Self(());
        let [early, late] = [Duration::from_secs(60), Duration::ZERO].map(|time| {
            clock.set(time);
            Instant::now()
        });
        assert!(early > late, "the standard library does not read our `clock_gettime`");
        clock
    }

    pub fn set(&self, now: Duration) {
        VIRTUAL_TIME.set(Some(EPOCH + now));
    }
}

impl Drop for VirtualClock {
    fn drop(&mut self) {
        VIRTUAL_TIME.set(None);
    }
}

/// Takes the place of the C library's. It calls that one even under the virtual clock, so that
/// reading the time costs what it really does.
///
/// # Safety
///
/// `time` must be valid for writes.
#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: clockid_t, time: *mut timespec) -> c_int {
    static REAL: LazyLock<ReadClock> = LazyLock::new(|| {
        // SAFETY: the name ends in a zero, and POSIX gives its function this signature.
        let found = unsafe {
            let symbol = libc::dlsym(libc::RTLD_NEXT, c"clock_gettime".as_ptr());
            std::mem::transmute::<*mut c_void, Option<ReadClock>>(symbol)
        };
        found.expect("the benchmark is linked to a shared C library")
    });
    // SAFETY: the caller vouches for `time`.
    let status = unsafe { REAL(clock, time) };
    let is_ours = matches!(clock, libc::CLOCK_THREAD_CPUTIME_ID | libc::CLOCK_MONOTONIC_RAW);
    if let Some(now) = VIRTUAL_TIME.get().filter(|_| !is_ours) {
        let now = timespec { tv_sec: now.as_secs() as _, tv_nsec: now.subsec_nanos() as _ };
        // SAFETY: the caller vouches for `time`.
        unsafe { time.write(now) };
    }
    status
}

/// What this thread has asked of the allocator.
#[derive(Clone, Copy)]
pub struct Heap {
    pub allocations: u64,
    /// Allocated, less freed.
    pub bytes: i64,
}

pub fn heap() -> Heap {
    HEAP.get()
}

/// The bytes that dropping `value` frees.
pub fn weight<T>(value: T) -> i64 {
    let before = heap().bytes;
    drop(value);
    before - heap().bytes
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(more_allocations: u64, more_bytes: i64) {
    let Heap { allocations, bytes } = HEAP.get();
    HEAP.set(Heap { allocations: allocations + more_allocations, bytes: bytes + more_bytes });
}

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as i64);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, -(layout.size() as i64));
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(1, size as i64 - layout.size() as i64);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.realloc(block, layout, size) }
    }
}
