//! Writing, reading and comparing hash histories and state logs.

use std::collections::BTreeMap;

use tickloom::check::{History, HistoryKind, HistoryWriter, Incomparable};
use tickloom::state::HashAlgorithm::{Fnv1a, Sha256, Xxh3};
use tickloom::{GameInfo, State, Tick};

use HistoryKind::{Hashes, States};

#[derive(State)]
struct Village {
    heights: Vec<f32>,
    signs: BTreeMap<String, u8>,
}

/// A build that is `broken` goes wrong from tick 7 on.
fn write(kind: HistoryKind, ticks: impl Iterator<Item = u32>, broken: bool) -> String {
    let mut writer = HistoryWriter::new(Vec::new(), &GameInfo::new("village", 2), kind).unwrap();
    for tick in ticks {
        let mut village = Village {
            heights: (0..2 + tick % 3).map(|house| (house * tick) as f32).collect(),
            signs: BTreeMap::from([("a = b\n".into(), 1)]),
        };
        if broken && tick >= 7 {
            village.heights[0] = -0.0;
            village.signs.clear();
        }
        writer.record(Tick::new(tick), &village).unwrap();
    }
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn read(text: &str) -> History {
    History::from_bytes(text.as_bytes()).unwrap()
}

#[test]
fn two_state_logs_part_at_a_tick_and_its_fields() {
    let (good, bad) = (read(&write(States, 0..20, false)), read(&write(States, 0..20, true)));
    let comparison = good.compare(&bad).unwrap();
    assert_eq!((comparison.equal_ticks, comparison.parts_at), (7, Some(Tick::new(7))));
    let fields: Vec<_> = comparison.fields.iter().map(ToString::to_string).collect();
    assert_eq!(
        fields,
        [
            "heights[0] is 0.0 (0x00000000) here and -0.0 (0x80000000) there",
            "signs.len() is 1 here and 0 there",
            r#"signs["a \u{3d} b\n"] is 1 here and absent there"#,
        ]
    );
}

#[test]
fn hash_histories_part_at_the_same_tick_under_every_algorithm() {
    let same = [Xxh3, Fnv1a, Sha256].map(|algorithm| (Hashes(algorithm), Hashes(algorithm)));
    for (left, right) in same.into_iter().chain([(States, Hashes(Xxh3))]) {
        let comparison =
            read(&write(left, 0..20, false)).compare(&read(&write(right, 0..20, true)));
        assert_eq!(comparison.unwrap().parts_at, Some(Tick::new(7)), "{left:?}");
    }
}

#[test]
fn only_the_ticks_in_both_are_compared() {
    let dense = read(&write(States, 0..20, false));
    let sparse = |broken| read(&write(States, (3..40).step_by(5), broken));
    let comparison = dense.compare(&sparse(false)).unwrap();
    assert_eq!((comparison.equal_ticks, comparison.parts_at), (4, None));
    let comparison = sparse(true).compare(&dense).unwrap();
    assert_eq!(
        (comparison.last_equal, comparison.parts_at),
        (Some(Tick::new(3)), Some(Tick::new(8)))
    );
    assert_eq!(comparison.fields.len(), 3);

    assert_eq!(
        dense.compare(&read(&write(States, 50..60, false))),
        Err(Incomparable::NoCommonTick)
    );
    let other = read(&write(Hashes(Sha256), 0..20, false));
    assert_eq!(dense.compare(&other), Err(Incomparable::Algorithms(Xxh3, Sha256)));
}

#[test]
fn a_file_cut_anywhere_raises_no_false_alarm() {
    for kind in [States, Hashes(Xxh3)] {
        let text = write(kind, 0..5, false);
        let opened: Vec<_> = (0..text.len())
            .filter_map(|length| History::from_bytes(&text.as_bytes()[..length]).ok())
            .collect();
        assert!(opened.len() > 60 && opened.iter().any(History::is_cut));
        assert!(opened.iter().all(|cut| cut.compare(&read(&text)).unwrap().parts_at.is_none()));
    }
}

#[test]
fn a_file_reads_the_same_after_an_editor_or_a_shell() {
    let text = write(States, 0..5, false);
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let edited = [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        format!("# from the phone\n{}", text.replace('\n', " \n\n")),
        text.trim_end().to_owned(),
    ];
    for file in edited.map(String::into_bytes).into_iter().chain([utf16]) {
        let (decoded, ..) = encoding_rs::UTF_8.decode(&file);
        let comparison = History::parse(&decoded).unwrap().compare(&read(&text)).unwrap();
        assert_eq!((comparison.equal_ticks, comparison.parts_at), (5, None));
    }
}

#[test]
fn bytes_in_another_encoding_are_refused_by_name() {
    let text = format!("\u{feff}{}", write(States, 0..5, false));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(History::from_bytes(&utf16).unwrap_err().to_string().starts_with("is not UTF-8"));
}

#[test]
fn a_bad_file_gets_its_line_and_the_cause() {
    let error = |text: &str| History::from_bytes(text.as_bytes()).unwrap_err().to_string();
    let good = write(Hashes(Xxh3), 0..2, false);
    assert_eq!(error("tick,hash\n"), "is not a Tickloom hash history or state log");
    assert!(error(&good.replace("hashes 1", "hashes 2")).starts_with("has format version 2"));
    assert!(error(&good.replace("xxh3", "md5")).contains(r#"line 3: "md5" is not a hash"#));
    assert!(error(&format!("{good}2 abc\n")).contains("line 6: expected a hash of 16"));
    assert!(
        error(&format!("{good}1 0123456789abcdef\n")).contains("line 6: tick 1 follows tick 1")
    );
}
