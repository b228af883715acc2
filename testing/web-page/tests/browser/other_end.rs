//! What the page says and does when the friend, the relay or its own tab has gone.

use crate::*;

#[test]
#[ignore = "run scripts/test-browser"]
fn a_closed_tab_is_awaited_with_the_time_left_and_gets_its_seat_back() {
    let ((_server, page), (_relay, url)) = (serve(), start_relay(None));
    let (mut browsers, link) = meet("closed-tab", &format!("{page}#{url}"), 20);
    start_match(&mut browsers);
    let [me, friend] = &mut browsers;
    let seat = friend.wait_for("match", is_playing)["player"].clone();

    // One click does not give the match up.
    me.press("Menu");
    me.wait_for_card("Leave the match?");
    me.press("Stay");

    friend.replace_tab();
    me.wait_for("banner", |facts| facts["banner"].starts_with("Away: Orange, with 1:"));
    let stuck = me.wait_for("last tick", |facts| facts["status"].starts_with("Waiting"));
    assert!(
        stuck["banner"].starts_with("Waiting for Orange to come back, for up to 1:"),
        "{stuck:#?}"
    );

    friend.open(&link);
    let ends = [me, friend].map(|it| it.wait_for("end", |facts| facts["status"] == "Ended"));
    assert_eq!((&ends[1]["player"], &ends[1]["hash"]), (&seat, &ends[0]["hash"]));
    assert!(!ends[0]["card"].contains("forfeit"), "{ends:#?}");
}

#[test]
#[ignore = "run scripts/test-browser"]
fn a_page_keeps_trying_while_its_relay_is_down() {
    let folder = empty_folder("restart-relay");
    let ((_server, page), (relay, url)) = (serve(), start_relay(Some(&folder)));
    let (mut browsers, _) = meet("restart", &format!("{page}#{url}"), 120);
    browsers[1].wait_for_card("Everyone is here");

    drop(relay);
    browsers[0].wait_for_card("Reconnecting");
    let (relay, same_url) = start_relay(Some(&folder));
    assert_eq!(same_url, url);
    start_match(&mut browsers);

    let [me, friend] = &mut browsers;
    let before = me.wait_for("second second", |facts| number(facts, "tick") > 60);
    drop(relay);
    friend.wait_for("banner", |facts| facts["banner"].starts_with("Reconnecting"));
    me.reload();
    me.wait_for_card("Connecting");
    // A relay that was never heard is given up after 10 s.
    std::thread::sleep(std::time::Duration::from_secs(13));
    me.wait_for_card("Connecting");

    let _relay = start_relay(Some(&folder));
    let after = me.wait_for("resumed match", |it| {
        is_playing(it) && number(it, "tick") > number(&before, "tick")
    });
    assert_eq!(after["player"], before["player"]);
}
