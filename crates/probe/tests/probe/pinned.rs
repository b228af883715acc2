//! The results of `tickloom::math` are a stored format, and must not move.

use std::process::Command;

#[test]
fn math_gives_the_pinned_results() {
    let output = Command::new(env!("CARGO_BIN_EXE_tickloom-probe")).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let results: Vec<&str> = printed.lines().filter(|line| line.starts_with("math ")).collect();
    let pinned: Vec<&str> = include_str!("../../fixtures/math.txt").lines().collect();
    assert_eq!(results, pinned, "changing these breaks every replay that users have stored");
}
