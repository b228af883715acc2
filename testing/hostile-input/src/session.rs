//! Makes the messages around a match from choices: the lobby, readiness, and the room's picture.

use tickloom::{LobbyChange, Locks, Participant, PlayerSet, SeatKind};
use tickloom_protocol::Speed;
use tickloom_protocol::codec::Enclosed;
use tickloom_protocol::wire::{Readiness, Request, RoomInfo, RoomStage, Wishes};

use crate::choices::Choices;
use crate::terms::{self, player};

pub(crate) fn speed(choices: &mut Choices<'_>) -> Speed {
    Speed::new(choices.pick(&[100, 100, 25, 400, 33])).expect("these are within the limits")
}

pub(crate) fn wishes(choices: &mut Choices<'_>) -> Wishes {
    Wishes {
        name: choices.pick(&["", "name", "\u{202e}\n"]).into(),
        seats: if choices.flag() { player(choices).into() } else { PlayerSet::EMPTY },
        loadout: choices.flag().then(|| choices.blob()),
        loads: choices.flag(),
        ..Wishes::default()
    }
}

pub(crate) fn change(choices: &mut Choices<'_>) -> LobbyChange {
    let kinds = [SeatKind::Closed, SeatKind::Unowned, SeatKind::DropIn, SeatKind::Required];
    let seat = player(choices);
    match choices.byte() % 7 {
        0 => LobbyChange::Kind { seat, kind: choices.pick(&kinds) },
        1 => LobbyChange::Team { seat, team: choices.byte() },
        2 => LobbyChange::Loadout { seat, loadout: choices.blob() },
        3 => LobbyChange::Options { options: choices.blob() },
        4 => LobbyChange::Move { from: seat, to: player(choices) },
        5 => LobbyChange::Remove { seat },
        _ => LobbyChange::Owner { seat },
    }
}

pub(crate) fn request(choices: &mut Choices<'_>) -> Request<'static> {
    match choices.byte() % 8 {
        0..4 => {
            let (revision, loaded) = (choices.near_u32(0, 2), choices.pick(&[100, 0, 255]));
            let (is_ready, wants_rematch) = (!choices.flag(), choices.flag());
            Request::Readiness {
                readiness: Readiness { revision, is_ready, loaded, wants_rematch },
            }
        }
        4 | 5 => Request::ChangeLobby { change: change(choices) },
        6 => Request::Speed { speed: speed(choices) },
        _ if choices.flag() => crate::peers::request(choices),
        _ => Request::SpectatorChat { bytes: b"hello" },
    }
}

pub(crate) fn room_info(choices: &mut Choices<'_>) -> RoomInfo {
    let post_game = RoomStage::PostGame { can_rematch: true };
    let mut participant = Participant::default();
    (participant.seats, participant.is_owner) = (player(choices).into(), !choices.flag());
    participant.name = "x".repeat(choices.pick(&[1, 64, 900]));
    RoomInfo {
        stage: choices.pick(&[
            RoomStage::Started,
            RoomStage::Gathering,
            RoomStage::Loading,
            post_game,
        ]),
        revision: choices.near_u32(0, 2),
        own: player(choices).into(),
        participants: vec![Enclosed(participant); choices.pick(&[1, 0, 2])],
        locks: Locks::empty(),
        is_quick_match: choices.flag(),
        setup: choices.flag().then(|| terms::header(choices).setup),
    }
}
