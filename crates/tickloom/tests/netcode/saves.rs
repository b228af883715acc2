//! What a save holds, and who gets which seat from it.

use tickloom::{Game, GameInfo, Join, Offline, Save, Setup, StartError, Status, Step, Tick};

use crate::skirmish::{Army, Hall, Order, Skirmish};
use crate::table::{ms, player, seconds};

fn playing(players: u8) -> Hall {
    let joins = (0..players).map(|index| Join::player().name(format!("name {index}")));
    let mut hall = Hall::new(Setup::new(1, players), |_| {}).with(joins);
    hall.wait(seconds(2));
    hall
}

fn resumed(save: &[u8], joins: impl IntoIterator<Item = Join>) -> Hall {
    let mut hall = Hall::of(&Join::player().saved_state(save)).with(joins);
    hall.wait(seconds(2));
    hall
}

fn histories(hall: &Hall) -> Vec<String> {
    hall.armies(0).into_iter().map(|army| army.history).collect()
}

#[test]
fn save_in_a_pause_holds_what_is_on_the_screen() {
    let mut hall = playing(2);
    hall.client(1).submit(Order::Mine(5)).unwrap();
    hall.wait(ms(200));
    hall.client(0).pause().unwrap();
    hall.wait(seconds(2));
    let (save, mut armies) =
        (Save::from_bytes(&hall.client(0).save().unwrap()).unwrap(), Vec::<Army>::new());
    save.read_state(&mut armies).unwrap();
    assert_eq!((save.tick(), armies[1].gold), (hall.client(0).tick(), 105));
    assert_eq!(armies, hall.armies(0));
}

#[test]
fn save_in_mid_play_is_of_the_confirmed_tick_with_any_snapshots() {
    for interval in [1, 7, 30] {
        let joins = [Join::player().snapshot_interval(interval), Join::player()];
        let mut hall = Hall::new(Setup::new(1, 2), |_| {}).with(joins);
        for gold in 0..40 {
            hall.client(gold % 2).submit(Order::Mine(gold as u32)).unwrap();
            hall.wait(ms(70));
            let (save, mut armies) =
                (Save::from_bytes(&hall.client(0).save().unwrap()).unwrap(), Vec::<Army>::new());
            save.read_state(&mut armies).unwrap();
            let mut truth = tickloom::check::Playback::new(Skirmish, &hall.net.replay()).unwrap();
            truth.seek(hall.client(0).confirmed_tick());
            assert_eq!((save.tick(), &armies), (truth.tick(), truth.state()));
        }
    }
}

#[test]
fn game_hears_only_of_what_differs_from_the_save() {
    let mut hall = playing(4);
    hall.client(2).quit();
    hall.net.machine(3).freeze(seconds(99));
    hall.wait(seconds(6));
    assert_eq!(histories(&hall), ["J", "J", "JQ", "JA"]);
    let save = hall.client(0).save().unwrap();

    let named = |index| Join::player().name(format!("name {index}"));
    assert_eq!(histories(&resumed(&save, [0, 1, 3].map(named))), ["J", "J", "JQ", "JAB"]);
    assert_eq!(histories(&resumed(&save, [2, 0, 1, 3].map(named))), ["J", "J", "JQJ", "JAB"]);
}

#[test]
fn late_joiner_knows_who_has_left_before_it_came() {
    let mut hall = playing(3);
    hall.client(2).quit();
    hall.wait(seconds(30));
    hall.net.machine(1).restart(ms(100));
    hall.wait(seconds(3));
    assert!(hall.client(1).stats().steps < 600, "it has not begun from a snapshot");
    let mut later = resumed(&hall.client(1).save().unwrap(), [Join::player(), Join::player()]);
    assert_eq!(later.client(0).status(), &Status::Playing);
}

#[test]
fn whoever_opens_a_save_first_gets_its_own_army() {
    let save = playing(2).client(1).save().unwrap();
    let mut hall = resumed(&save, [Join::player().saved_state(&*save), Join::player()]);
    assert_eq!([0, 1].map(|index| hall.client(index).player()), [Some(player(1)), Some(player(0))]);

    // The file was passed on, so the name decides.
    let mut hall = resumed(&save, [Join::player().saved_state(&*save).name("name 0")]);
    assert_eq!(hall.client(0).player(), Some(player(0)));
}

/// The next version keeps only the gold, in hundredths.
struct Sequel;

impl Game for Sequel {
    type State = Vec<u64>;
    type Command = ();
    type Event = ();

    fn info(&self) -> GameInfo {
        GameInfo::new("skirmish", 2)
    }

    fn start(&self, setup: &Setup) -> Vec<u64> {
        vec![0; setup.player_count()]
    }

    fn step(&self, _: &mut Vec<u64>, _: &mut Step<'_, Self>) {}
}

#[test]
fn save_is_made_from_a_state_and_upgraded_with_its_tick() {
    let armies = vec![Army { gold: 7, ..Army::default() }];
    let file =
        Save::new(&Skirmish, Setup::new(1, 1), Tick::new(9_000), &armies).unwrap().to_bytes();
    let open = |file: &[u8]| Offline::<Sequel>::with_join(Sequel, Join::player().saved_state(file));
    assert!(matches!(open(&file), Err(StartError::Incompatible(_))));

    let (save, mut old) = (Save::from_bytes(&file).unwrap(), Vec::<Army>::new());
    save.read_state(&mut old).unwrap();
    let (setup, new) =
        (save.setup().clone(), old.iter().map(|it| u64::from(it.gold) * 100).collect());
    let mut game = open(&save.upgrade(&Sequel, setup, &new).unwrap().to_bytes()).unwrap();
    (0..100).for_each(|frame| game.update(ms(10 * frame)));
    assert_eq!(game.state(), Some(&vec![700]));
    assert!((9_020..=9_030).contains(&game.tick().get()));
}

#[test]
fn save_that_cannot_be_used_is_not_passed_over_in_silence() {
    let save = playing(2).client(0).save().unwrap();
    let is_told = |hall: &Hall| hall.notices.iter().any(|it| it.1 == tickloom::Notice::SaveUnused);
    let mut other = Hall::new(Setup::new(1, 2), |_| {}).with([Join::player()]);
    other.add(Join::player().saved_state(&*save));
    assert!(is_told(&other));
    let mut own = resumed(&save, [Join::player()]);
    own.add(Join::player().saved_state(&*save));
    assert!(!is_told(&own));

    let mut rules = Skirmish.info().rules().clone();
    rules.last_tick = Some(Tick::new(10));
    let refusal = |join| Offline::<Skirmish>::with_join(Skirmish, join).err().unwrap().to_string();
    assert!(
        refusal(Join::player().saved_state(save).rules(rules)).contains("end the match on tick 10")
    );
    assert!(
        refusal(Join::player().saved_state("a letter to a friend")).contains("not a saved match")
    );
}

#[test]
fn agreed_save_is_of_the_last_vote_and_everyone_joins_it_anew() {
    let mut hall = playing(2);
    let (agreed, confirmed) =
        (hall.client(0).save_agreed().unwrap(), hall.client(0).save().unwrap());
    let ticks = [&agreed, &confirmed].map(|file| Save::from_bytes(file).unwrap().tick().get());
    assert!(ticks[0] > 0 && ticks[0] % 30 == 0 && ticks[0] <= ticks[1], "{ticks:?}");
    let [anew, as_it_was] = [agreed, confirmed]
        .map(|file| histories(&resumed(&file, [Join::player(), Join::player()])));
    assert!(anew[0].len() > as_it_was[0].len(), "{anew:?} and {as_it_was:?}");
}
