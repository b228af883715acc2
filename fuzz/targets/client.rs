//! See [`tickloom_hostile::CLIENT`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::CLIENT.check(input);
});
