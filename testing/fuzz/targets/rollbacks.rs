//! See [`tickloom_hostile_input::ROLLBACKS`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile_input::ROLLBACKS.check(input);
});
