//! `State` for the standard library's types.

mod collections;
mod composites;
mod refused;
mod scalars;

/// The bits that every NaN is encoded as.
pub(super) const F32_NAN: u32 = 0x7fc0_0000;
pub(super) const F64_NAN: u64 = 0x7ff8_0000_0000_0000;

/// Calls a macro with the type names and positions of each tuple that is a `State`.
macro_rules! for_each_tuple {
    ($apply:ident) => {
        $apply!();
        $apply!(A 0);
        $apply!(A 0 B 1);
        $apply!(A 0 B 1 C 2);
        $apply!(A 0 B 1 C 2 D 3);
        $apply!(A 0 B 1 C 2 D 3 E 4);
        $apply!(A 0 B 1 C 2 D 3 E 4 F 5);
        $apply!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
        $apply!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
        $apply!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8);
        $apply!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9);
        $apply!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10);
        $apply!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
}

pub(super) use for_each_tuple;
