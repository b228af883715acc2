//! What a process has cost so far.

use std::fs;
use std::time::Duration;

/// `/proc` counts time in these, on every Linux.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// A process's CPU time and memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// The time that all its threads have run, in the program and in the kernel.
    pub cpu: Duration,
    /// The memory that it has resident.
    pub resident_bytes: u64,
}

impl Usage {
    /// The usage of a process on this machine. Only Linux tells it.
    pub fn of_process(id: u32) -> Option<Self> {
        let read = |file| fs::read_to_string(format!("/proc/{id}/{file}")).ok();
        let (stat, status) = (read("stat")?, read("status")?);
        // The program's name, in brackets, can hold anything. The two times are 12th and 13th after it.
        let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let ticks: u32 = times.map(|ticks| ticks.parse::<u32>().ok()).sum::<Option<_>>()?;
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        let kibibytes: u64 = resident.split_whitespace().next()?.parse().ok()?;
        Some(Self { cpu: CLOCK_TICK * ticks, resident_bytes: kibibytes * 1024 })
    }
}
