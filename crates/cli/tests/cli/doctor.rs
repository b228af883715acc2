//! `doctor` on a sound machine.

use crate::support::Folder;

#[test]
fn doctor_prints_the_librarys_fingerprint_and_its_parts() {
    let fingerprint = format!("{:016x}", tickloom::math::fingerprint());
    let report = Folder::new().json("doctor", 0);
    assert_eq!((&report["ok"], &report["fingerprint"]), (&true.into(), &fingerprint[..].into()));
    assert_eq!(report["parts"][0]["name"], "rounding");

    let text = Folder::new().text("doctor");
    assert!(text.contains(&fingerprint) && text.contains("can stay in sync"), "{text}");
}
