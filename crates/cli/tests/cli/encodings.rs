//! Text files as Windows saves them, and text that strangers wrote.

use tickloom_protocol::{DesyncReport, ReplayEncoder, ReplayLog};

use crate::support::Folder;

fn utf16(text: &str) -> Vec<u8> {
    text.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_history_that_powershell_redirected_equals_its_replay() {
    let folder = Folder::new();
    folder.json("sim --game duel --seconds 2 --record m.tkr", 0);
    folder.json("history m.tkr --hashes plain.txt", 0);
    let text = String::from_utf8(folder.read("plain.txt")).unwrap();
    folder.write("wide.txt", utf16(&format!("\u{feff}{text}")));
    folder.json("diff wide.txt m.tkr", 0);
}

#[test]
fn utf16_with_no_byte_order_mark_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("wide.csv", utf16("ms,player,bytes\n100,0,21\n"));
    folder.assert_refused("sim --traffic wide.csv", "UTF-16 with no byte order mark");
}

#[test]
fn strangers_text_steers_neither_the_terminal_nor_the_page() {
    const STEERING: [char; 5] = ['\u{1b}', '\u{9b}', '\u{200f}', '\u{202e}', '\u{2066}'];
    let (folder, odd) = (Folder::new(), format!("odd{}", String::from_iter(STEERING)));
    let report = folder.json("sim --units 100 --seconds 6 --fault glitch:1 --reports kept", 0);
    let report = folder.read(report["desync_reports"][0].as_str().unwrap());
    let mut report = DesyncReport::from_bytes(&report).unwrap();
    (report.room, report.sides[0].device.platform) = (odd.clone(), odd.clone());
    folder.write("odd.tkd", report.to_bytes());
    let mut header = report.replay.header().clone();
    header.game.name = odd.clone();
    folder.write("odd.tkr", ReplayEncoder::whole_file(&header, report.replay.log()));

    let show = |line: &str, code| {
        let output = folder.start(line).finish(code);
        [output.stdout, output.stderr].concat()
    };
    for shown in [
        show("replay info odd.tkr", 0),
        show("replay info odd.tkr --json", 0),
        show("replay verify odd.tkr", 2),
        show("diff odd.tkd --html page.html", 1),
        show("diff odd.tkd --json", 1),
        folder.read("page.html"),
    ] {
        let shown = String::from_utf8(shown).unwrap();
        assert!(shown.contains("odd\\u") && !shown.contains(STEERING), "{shown:?}");
    }
    assert_eq!(folder.json("replay info odd.tkr", 0)["game"], odd);
}
