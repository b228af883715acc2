//! See [`tickloom_hostile::REPLAY`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::REPLAY.check(input);
});
