//! See [`tickloom_hostile::COMMAND`].

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    tickloom_hostile::COMMAND.check(input);
});
