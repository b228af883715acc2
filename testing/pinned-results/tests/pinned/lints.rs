//! The `clippy.toml` that games copy, run by the real Clippy.

use std::collections::BTreeSet;
use std::process::Command;

const GAMES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../games");

/// The paths that Clippy refuses in `source`. It must have no other complaint.
fn refused_in(source: &str) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.rs"), source).unwrap();
    let output = Command::new("clippy-driver")
        .args(["game.rs", "--edition=2024", "--crate-type=lib", "--emit=metadata"])
        .arg("--error-format=short")
        .env("CLIPPY_CONF_DIR", GAMES)
        .current_dir(folder.path())
        .output()
        .expect("this test needs Clippy: run `rustup component add clippy`");
    let complaints = String::from_utf8(output.stderr).unwrap();
    let path_in = |line: &str| {
        assert!(line.contains("use of a disallowed"), "{complaints}");
        line.split('`').nth(1).unwrap().to_owned()
    };
    complaints.lines().filter(|line| !line.ends_with(" emitted")).map(path_in).collect()
}

#[test]
fn every_ban_fires_and_every_hazard_is_banned() {
    let unary = "sin cos sin_cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 \
                 exp_m1 ln ln_1p log2 log10 cbrt";
    let others = "atan2(x) hypot(x) log(x) powf(x) powi(3) mul_add(x,x) min(x) max(x)";
    let float_calls = unary.split(' ').map(|name| format!("{name}()"));
    let float_calls = float_calls.chain(others.split(' ').map(String::from));
    let slice_calls = [
        "sort_unstable()",
        "sort_unstable_by(|a, b| a.0.cmp(&b.1))",
        "sort_unstable_by_key(|a| a.0)",
        "select_nth_unstable(1)",
        "select_nth_unstable_by(1, |a, b| a.0.cmp(&b.1))",
        "select_nth_unstable_by_key(1, |a| a.0)",
    ];
    let type_calls = [
        "collections::HashMap::<u8, u8>::new()",
        "collections::HashSet::<u8>::new()",
        "hash::RandomState::new()",
        "hash::DefaultHasher::new()",
        "time::Instant::now()",
        "time::SystemTime::now()",
    ];

    let mut hazards = Vec::new();
    for call in float_calls {
        hazards.extend(["f32", "f64"].map(|float| format!("(x: {float}) {{ let _ = x.{call}; }}")));
    }
    hazards.extend(slice_calls.map(|call| format!("(x: &mut [(u8, u8)]) {{ x.{call}; }}")));
    hazards.extend(type_calls.map(|call| format!("() {{ let _ = std::{call}; }}")));
    let function = |(index, hazard)| format!("pub fn hazard_{index}{hazard}\n");
    let refused = refused_in(&hazards.iter().enumerate().map(function).collect::<String>());

    let configuration = std::fs::read_to_string(format!("{GAMES}/clippy.toml")).unwrap();
    let banned = configuration.split("path = \"").skip(1).filter_map(|rest| rest.split('"').next());
    assert_eq!(refused, banned.map(String::from).collect());
    assert_eq!(refused.len(), hazards.len());
}

#[test]
fn deterministic_code_passes() {
    let source = "pub fn step(x: f32, ids: &mut [u32]) -> f32 {
        ids.sort();
        x.sqrt().floor().abs().clamp(0.0, 1.0) + ids[0].min(3) as f32
    }";
    assert_eq!(refused_in(source), BTreeSet::new());
}
