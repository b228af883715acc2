//! See [`tickloom_hostile::HISTORY`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::HISTORY.check(input);
});
