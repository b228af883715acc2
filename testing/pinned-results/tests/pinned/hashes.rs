//! The results of `tickloom::math`, and so the ends of stored matches, must not move.

use std::process::Command;

#[test]
fn replays_and_math_give_the_pinned_results() {
    let output = Command::new(env!("CARGO_BIN_EXE_tickloom-pinned-results")).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let results: Vec<&str> = printed.lines().filter(|line| !line.starts_with("control ")).collect();
    let files =
        [include_str!("../../fixtures/matches.txt"), include_str!("../../fixtures/math.txt")];
    let pinned: Vec<&str> = files.into_iter().flat_map(str::lines).collect();
    assert_eq!(results, pinned, "changing these breaks every replay that users have stored");
}
