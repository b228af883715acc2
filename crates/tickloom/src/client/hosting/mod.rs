//! A room in a player's own process, and the guests who reach it over the game's own datagrams.
//!
//! Such datagrams have no connections, but a room needs them: after a long silence both ends must start
//! afresh. So each datagram begins with a tag, which a guest changes whenever it connects again.

mod guest;
mod host;
mod local_room;

pub use guest::Guest;
pub use host::Host;
pub(super) use local_room::LocalRoom;

type Tag = [u8; 4];

/// Replaces the content of `out` with a tagged datagram.
fn put_tagged(tag: Tag, datagram: &[u8], out: &mut Vec<u8>) {
    out.clear();
    out.extend(tag);
    out.extend_from_slice(datagram);
}
