//! Text files as Windows saves them.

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
