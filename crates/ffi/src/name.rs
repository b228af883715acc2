//! Names that mean the same thing on every machine, after any correction.

use tickloom::Name;

/// Names a thing by its cause, so that an order for it reaches that thing or nothing. Equal names
/// have equal fields. Described as three `U32`s, it hashes as Rust's `Name` does. This struct will
/// never grow.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TickloomName {
    /// The upper half of what stands for its maker.
    pub family_high: u32,
    /// The lower half.
    pub family_low: u32,
    /// Which of that maker's children it is.
    pub serial: u32,
}

impl From<Name> for TickloomName {
    fn from(name: Name) -> Self {
        let (family, serial) = <(u64, u32)>::from(name);
        Self { family_high: (family >> 32) as u32, family_low: family as u32, serial }
    }
}

/// The name of something that is there from the start. No command or child has it.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_name_root(number: u32) -> TickloomName {
    Name::root(number).into()
}

/// The name of the thing that `maker` made after it had made `count` others. Keep the count in the
/// maker: one that several makers share lets a late command shift everyone's names.
#[unsafe(no_mangle)]
pub extern "C" fn tickloom_name_child(maker: TickloomName, count: u32) -> TickloomName {
    let family = u64::from(maker.family_high) << 32 | u64::from(maker.family_low);
    Name::from((family, maker.serial)).child(count).into()
}
