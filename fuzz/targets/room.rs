//! See [`tickloom_hostile::ROOM`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::ROOM.check(input);
});
