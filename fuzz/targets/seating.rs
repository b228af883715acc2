//! See [`tickloom_hostile::SEATING`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::SEATING.check(input);
});
