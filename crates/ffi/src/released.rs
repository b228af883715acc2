//! The size with which each growable struct was first released, which the library takes for ever.
//!
//! A new struct gets a row, and a row never changes.

use std::mem::offset_of;

use crate::growable::Growable;
use crate::*;

const fn size_of_field<T, Field>(_: fn(&T) -> &Field) -> usize {
    size_of::<Field>()
}

/// Sizes differ between processors, so each is worked out as C does: the end of the last field,
/// rounded up to the strictest alignment. The 64-bit size shows that those fields have not moved.
macro_rules! first_sizes {
    ($($name:ident $last_field:ident $aligned_as:ident $size_on_64_bits:literal)*) => {$(
        // SAFETY: each is `repr(C)`, starts with its size, and holds only numbers, flags and
        // pointers that may be null.
        unsafe impl Growable for $name {
            const FIRST_SIZE: usize = {
                let last_size = size_of_field(|it: &Self| &it.$last_field);
                let end = offset_of!(Self, $last_field) + last_size;
                end.next_multiple_of(align_of::<$aligned_as>())
            };
        }

        #[cfg(target_pointer_width = "64")]
        const _: () = assert!(
            $name::FIRST_SIZE == $size_on_64_bits,
            concat!("released fields of ", stringify!($name), " have moved; add fields at its end"),
        );
    )*};
}

first_sizes! {
    TickloomAction          datagram_size  usize  32
    TickloomCommandCursor   tail_size      usize  32
    TickloomDifference      right          usize  32
    TickloomEvent           tick           u64    24
    TickloomField           count          usize  48
    TickloomGame            step           u64    104
    TickloomJoin            sync_test      u64    120
    TickloomLink            seed           u64    24
    TickloomLobbyChange     data_size      usize  32
    TickloomNotice          text_size      usize  40
    TickloomPart            is_array       usize  32
    TickloomParticipant     wants_rematch  u64    40
    TickloomPeer            has_hiccup     u64    32
    TickloomPosition        last_tick      u32    16
    TickloomPresenceCursor  player         u32    16
    TickloomResult          data_size      u64    104
    TickloomRules           forfeit        u32    44
    TickloomSetup           options_size   u64    40
    TickloomStats           malformed      u64    152
    TickloomStatus          is_settled     u64    104
    TickloomSyncReport      hash           u64    32
    TickloomSyncTest        replay_size    usize  48
    TickloomType            field_count    usize  40
}
