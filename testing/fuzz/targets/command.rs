//! See [`tickloom_hostile_input::COMMAND`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile_input::COMMAND.check(input);
});
