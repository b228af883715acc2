//! Feeds hostile bytes to each of Tickloom's parsers, and panics if one misbehaves.
//!
//! `cargo fuzz` and the seeded tests both call [`Target::check`]. Random bytes would stop at the
//! first checksum, so an input is a list of [chunks](choices), and most chunks are read as choices:
//! which message to send inside a valid packet, and with which numbers.

pub mod choices;
mod client;
pub mod endpoint;
mod files;
pub mod game;
pub mod harness;
mod peers;
mod recording;
mod rollbacks;
mod room;
mod session;
mod terms;

pub use recording::Recording;

const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;
/// The memory that each byte given to a parser may cost. A byte can stand for a whole struct.
const MEMORY_PER_BYTE: u64 = 128;

/// One parser, with all that acts on what it reads.
pub struct Target {
    /// The name of its fuzz target.
    pub name: &'static str,
    run: fn(&[u8]) -> Reach,
    /// The memory that it may use, whatever the input.
    base_memory: u64,
}

/// How far an input got.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// The bytes that the parser was given. A short choice can stand for a long message.
    pub bytes: usize,
    /// Whether they were understood and acted on, and not refused at once.
    pub is_deep: bool,
}

impl Target {
    /// Runs one input. Panics if the parser does, breaks a promise, or allocates far beyond its input.
    pub fn check(&self, input: &[u8]) -> Reach {
        let mut reach = Reach::default();
        let used = allocation_counter::measure(|| reach = (self.run)(input)).bytes_max;
        let allowed = self.base_memory + MEMORY_PER_BYTE * reach.bytes.max(input.len()) as u64;
        assert!(used <= allowed, "{}: {} bytes made it allocate {used}", self.name, reach.bytes);
        reach
    }
}

/// Datagrams into a room: before and after the greeting, from players, spectators and referees.
pub const ROOM: Target = Target { name: "room", run: room::run, base_memory: 4 * MIB };
/// Datagrams into a client.
pub const CLIENT: Target = Target { name: "client", run: client::run, base_memory: 4 * MIB };
/// A command, in a log that is then played.
pub const COMMAND: Target = Target { name: "command", run: files::command, base_memory: 256 * KIB };
/// A replay, which is then played.
pub const REPLAY: Target = Target { name: "replay", run: files::replay, base_memory: MIB };
/// An encoded state, which is then stepped, hashed and compared.
pub const STATE: Target = Target { name: "state", run: files::state, base_memory: MIB };
/// A desync report.
pub const REPORT: Target = Target { name: "report", run: files::report, base_memory: 256 * KIB };
/// The rollbacks in a desync report, which are then run.
pub const ROLLBACKS: Target =
    Target { name: "rollbacks", run: rollbacks::run, base_memory: 4 * MIB };
/// A stored seating and log, from which a room is restored and run.
pub const SEATING: Target = Target { name: "seating", run: files::seating, base_memory: 4 * MIB };
/// A hash history or a state log.
pub const HISTORY: Target = Target { name: "history", run: files::history, base_memory: 64 * KIB };

/// Every target.
pub const TARGETS: [Target; 9] =
    [ROOM, CLIENT, COMMAND, REPLAY, STATE, REPORT, ROLLBACKS, SEATING, HISTORY];
