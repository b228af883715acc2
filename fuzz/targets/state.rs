//! See [`tickloom_hostile::STATE`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::STATE.check(input);
});
