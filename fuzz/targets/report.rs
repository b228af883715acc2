//! See [`tickloom_hostile::REPORT`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::REPORT.check(input);
});
