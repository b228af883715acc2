//! The manual's commands that need no relay and no real time.

use crate::support::Folder;

#[test]
fn the_manuals_examples_run() {
    let folder = Folder::new();
    let lines = include_str!("../../../../docs/cli.md").lines();
    let commands = lines.filter_map(|line| line.strip_prefix("tickloom "));
    let offline: Vec<_> =
        commands.filter(|line| line.starts_with("sim") || line.starts_with("replay")).collect();
    assert!(offline.len() >= 5);
    for line in offline {
        assert!(!folder.text(line).is_empty(), "{line}");
    }
}
