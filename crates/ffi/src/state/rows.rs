//! Growable memory that is aligned for any of a caller's structs.

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Block([u8; 16]);

#[derive(Clone, Default)]
pub(super) struct Rows {
    blocks: Vec<Block>,
    size: usize,
    /// Memory that the running callback has outgrown. A span or pointer that it took earlier then
    /// loses what is written through it, but cannot break the heap.
    outgrown: Vec<Vec<Block>>,
}

impl Rows {
    pub(super) fn bytes(&self) -> &[u8] {
        // SAFETY: a block is 16 bytes and nothing else, and `size` never passes the last one.
        unsafe { std::slice::from_raw_parts(self.blocks.as_ptr().cast(), self.size) }
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and any bytes make a block.
        unsafe { std::slice::from_raw_parts_mut(self.as_mut_ptr(), self.size) }
    }

    /// Unlike a borrow, this leaves the pointers that the caller already holds valid.
    pub(super) fn as_mut_ptr(&mut self) -> *mut u8 {
        self.blocks.as_mut_ptr().cast()
    }

    /// New bytes are zero, whatever was there before, or a rollback could show in the state.
    pub(super) fn resize(&mut self, size: usize) {
        self.blocks.resize(size.div_ceil(size_of::<Block>()), Block([0; 16]));
        let kept = std::mem::replace(&mut self.size, size).min(size);
        self.bytes_mut()[kept..].fill(0);
    }

    /// Like [`resize`](Self::resize), while the caller may hold pointers.
    pub(super) fn resize_in_callback(&mut self, size: usize) {
        let needed = size.div_ceil(size_of::<Block>());
        if needed > self.blocks.capacity() {
            let mut larger = Vec::with_capacity(needed.max(2 * self.blocks.capacity()));
            larger.extend_from_slice(&self.blocks);
            self.outgrown.push(std::mem::replace(&mut self.blocks, larger));
        }
        self.resize(size);
    }

    pub(super) fn free_outgrown(&mut self) {
        self.outgrown.clear();
    }

    /// One `memcpy`, into the memory that is there if it is enough.
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.blocks.clear();
        self.blocks.extend_from_slice(&source.blocks);
        self.size = source.size;
    }
}
