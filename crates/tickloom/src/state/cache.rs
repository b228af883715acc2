//! Spares the processor's cache while snapshots are made. Nothing here changes a result.

#![allow(unsafe_code)]

use super::State;

/// Asks the processor to bring the start of `item` into its cache. It changes no result.
#[inline]
pub(super) fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>().min(512)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let line = std::ptr::from_ref(item).cast::<i8>().wrapping_add(offset);
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(line) }
    }
    let _ = item;
}

/// Makes `snapshot` equal to `items`. Most snapshots are never read, so a big one is written past
/// the cache: that saves fetching what it overwrites, and keeps the live state where it is.
#[inline]
pub(super) fn save_whole<T: State>(snapshot: &mut Vec<T>, items: &Vec<T>) {
    #[cfg(target_arch = "x86_64")]
    if super::layout::is_plain::<T>()
        && let Some(bytes) = super::layout::as_bytes(items).filter(|bytes| bytes.len() >= 1 << 20)
    {
        snapshot.clear();
        snapshot.reserve(items.len());
        // SAFETY: there is room for the bytes, apart from `items`. Plain values may be duplicated,
        // so the new items are initialised when the length comes to include them.
        return unsafe {
            stream(bytes, snapshot.as_mut_ptr().cast());
            snapshot.set_len(items.len());
        };
    }
    snapshot.copy_from(items);
}

/// # Safety
///
/// `target` has room for `bytes`, and does not overlap them.
#[cfg(target_arch = "x86_64")]
unsafe fn stream(bytes: &[u8], target: *mut u8) {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_sfence, _mm_stream_si128};

    let (head, rest) = bytes.split_at(target.align_offset(16).min(bytes.len()));
    let (blocks, tail) = rest.as_chunks::<16>();
    // SAFETY: the three parts cover `bytes` exactly, and each block's target is aligned. The fence
    // makes the streamed writes visible before anything else touches them.
    unsafe {
        target.copy_from_nonoverlapping(head.as_ptr(), head.len());
        for (index, block) in blocks.iter().enumerate() {
            let place = target.add(head.len() + 16 * index);
            _mm_stream_si128(place.cast(), _mm_loadu_si128(block.as_ptr().cast()));
        }
        target.add(bytes.len() - tail.len()).copy_from_nonoverlapping(tail.as_ptr(), tail.len());
        _mm_sfence();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn big_snapshot_equals_its_source_whatever_it_held() {
        let mut snapshot = vec![[9; 3]; 5];
        for length in [400_001_u32, 349_526, 7, 500_000] {
            let items = (0..length).map(|it| [0, 8, 16].map(|bit| (it >> bit) as u8)).collect();
            save_whole(&mut snapshot, &items);
            assert!(snapshot == items, "{length}");
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[test]
    fn streaming_writes_its_bytes_and_no_others_at_any_alignment() {
        for (offset, length) in (0..16).flat_map(|offset| (0..70).map(move |it| (offset, it))) {
            let (bytes, mut target): (Vec<u8>, _) = ((1..=length).collect(), [0; 100]);
            // SAFETY: the longest run ends at byte 85.
            unsafe { stream(&bytes, target[offset..].as_mut_ptr()) };
            let mut expected = [0; 100];
            expected[offset..][..bytes.len()].copy_from_slice(&bytes);
            assert_eq!(target, expected);
        }
    }
}
