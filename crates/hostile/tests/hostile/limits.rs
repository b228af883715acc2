//! Holds the tables of `docs/limits.md` against the source that each row links to.

use std::fs;
use std::path::Path;

const PAGE: &str = include_str!("../../../../docs/limits.md");
const PROTOCOL_LIMITS: &str = "../crates/protocol/src/limits.rs";
const QUOTAS: &str = "../crates/protocol/src/quotas.rs";

/// A row's name, file and value. It reads: what | value | past it | [`NAME`][label].
fn rows() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let is_row = |line: &&str| line.starts_with("| ") && !line.starts_with("| Limit");
    PAGE.lines().filter(is_row).map(|line| {
        let cells: Vec<_> = line.split('|').map(str::trim).collect();
        let (name, label) = cells[4].trim_start_matches("[`").split_once("`]").expect(line);
        let file = PAGE.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
        (name, file.expect(line), cells[2])
    })
}

fn source(file: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(file)).unwrap()
}

/// A value like `64 KiB` or `1,100`, in bytes or milliseconds.
fn stated(value: &str) -> u64 {
    let (number, unit) = value.split_once(' ').unwrap_or((value, ""));
    let scale = match unit {
        "KiB" => 1 << 10,
        "MiB" => 1 << 20,
        "s" => 1_000,
        "min" => 60_000,
        "h" => 3_600_000,
        _ => 1,
    };
    number.replace(',', "").parse::<u64>().expect(value) * scale
}

/// The value of the constant `name`, or the default of the field `name`.
fn defined(name: &str, source: &str) -> Option<u64> {
    source.lines().find_map(|line| {
        let constant = line.split_once(&format!("const {name}:"));
        let constant = constant.and_then(|(_, rest)| rest.split_once(" = ")).map(|(_, it)| it);
        let field = || line.trim_start().strip_prefix(name)?.strip_prefix(": ");
        evaluate(constant.or_else(field)?.trim_end_matches([';', ',']), source)
    })
}

fn evaluate(expression: &str, source: &str) -> Option<u64> {
    let argument = |call: &str| evaluate(expression.strip_prefix(call)?.strip_suffix(')')?, source);
    let factor = |factor: &str| match factor.split_once(" << ") {
        Some((number, shift)) => Some(number.parse::<u64>().ok()? << shift.parse::<u32>().ok()?),
        None => factor.replace('_', "").parse().ok().or_else(|| defined(factor, source)),
    };
    (argument("Duration::from_secs(").map(|seconds| 1_000 * seconds))
        .or_else(|| argument("Duration::from_millis("))
        .or_else(|| expression.split(" * ").map(factor).product())
}

#[test]
fn every_number_is_the_one_in_the_source() {
    for (name, file, value) in rows() {
        let with_imports = source(file) + &source(PROTOCOL_LIMITS);
        assert_eq!(Some(stated(value)), defined(name, &with_imports), "{name} in {file}");
    }
}

#[test]
fn every_limit_of_the_protocol_has_a_row() {
    let mut count = 0;
    for file in [PROTOCOL_LIMITS, QUOTAS] {
        let source = source(file);
        let public = source.lines().filter_map(|line| line.trim_start().strip_prefix("pub "));
        for (name, _) in public.filter_map(|it| it.trim_start_matches("const ").split_once(": ")) {
            assert!(rows().any(|row| (row.0, row.1) == (name, file)), "{name} has no row");
            count += 1;
        }
    }
    assert!(count > 30);
}
