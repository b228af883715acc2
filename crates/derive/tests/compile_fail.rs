//! What the compiler tells a game whose state cannot be deterministic.

#[test]
fn each_refusal_names_the_replacement() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
