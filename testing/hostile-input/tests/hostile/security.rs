//! Holds each promise of `docs/security.md` to a test that tries to break it.

use std::fs;
use std::path::Path;

const PAGE: &str = include_str!("../../../../docs/security.md");

#[test]
fn every_promise_links_to_tests_that_exist() {
    let promises = PAGE.split("## What is not").next().unwrap().lines();
    let rows: Vec<_> =
        promises.filter(|it| it.starts_with("| ") && !it.starts_with("| Attempt")).collect();
    assert!(
        rows.len() > 10 && rows.iter().all(|row| row.contains("][")),
        "a promise names no test"
    );

    // A link reads: [label]: path "the test's name"
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    for label in PAGE.split("][").skip(1).map(|rest| rest.split(']').next().unwrap()) {
        let link = PAGE.lines().find_map(|line| line.strip_prefix(&format!("[{label}]: ")));
        let (path, test) = link.and_then(|link| link.split_once(' ')).expect(label);
        let source = fs::read_to_string(docs.join(path)).expect(path);
        assert!(source.contains(&format!("fn {}()", test.trim_matches('"'))), "{test}");
    }
}
