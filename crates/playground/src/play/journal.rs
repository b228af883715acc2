//! Tells what happens outside the game: comings and goings, votes, and healing with its diff.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use eframe::egui::{Color32, RichText, Ui};
use tickloom::state::Difference;
use tickloom::{Client, Game, Notice, Offence, PlayerId, Presence, Tick};

use crate::theme;

const MAX_ENTRIES: usize = 30;
const MAX_DIFFERENCES: usize = 6;
/// How long news of this client's health is also shown over the game.
const ALARM_TIME: Duration = Duration::from_secs(3);

struct Entry {
    tick: Tick,
    color: Color32,
    text: String,
    differences: Vec<Difference>,
}

#[derive(Default)]
pub struct Journal {
    /// Newest first.
    entries: VecDeque<Entry>,
    alarm: Option<(String, Color32)>,
    alarm_left: Duration,
    /// The last vote that each player has lost.
    lost_votes: BTreeMap<PlayerId, Tick>,
}

impl Journal {
    /// Takes the notices of a client's last update.
    pub fn hear<G: Game>(&mut self, client: &Client<G>) {
        let name = |player: PlayerId| {
            if client.players().contains(player) { "You" } else { theme::livery(player).name }
        };
        for notice in client.notices() {
            match *notice {
                Notice::Presence { player, presence, tick, .. } => {
                    self.note(tick, format!("{} {}.", name(player), deed(presence)));
                }
                Notice::LostVote { player, tick, .. } => {
                    // One fault loses every vote that was cast before its verdict came back.
                    let interval = client.rules().map_or(0, |rules| rules.hash_interval);
                    let last = self.lost_votes.insert(player, tick);
                    if last.is_none_or(|last| tick.max(last).since(tick.min(last)) > interval) {
                        self.warn(
                            tick,
                            format!("{} lost the vote on this tick's hash.", name(player)),
                        );
                    }
                }
                Notice::Defeated { player, tick, .. } => {
                    self.note(tick, format!("{} went out.", name(player)));
                }
                Notice::Desynced { tick, .. } => {
                    self.raise("Out of sync. Healing…".into(), theme::DANGER);
                    let text = "Your state is wrong. Running again from the last agreed one.";
                    self.add(tick, theme::DANGER, text.into(), &[]);
                }
                Notice::Healed { tick, ref differences, .. } => {
                    let field = differences.first().map_or("your state", Difference::path);
                    self.raise(format!("Lost a vote, and healed {field}"), theme::GOOD);
                    let text = if differences.is_empty() {
                        "Healed, from another player's state."
                    } else {
                        "Healed. This is what differed:"
                    };
                    self.add(tick, theme::GOOD, text.into(), differences);
                }
                Notice::SlowLink { round_trip, needed_delay, .. } => {
                    let time = round_trip.as_millis();
                    let text = format!(
                        "Your link is too slow for this room: {time} ms needs a delay of {needed_delay} ticks."
                    );
                    self.warn(client.tick(), text);
                }
                Notice::TooSlow { behind, .. } => {
                    self.warn(
                        client.tick(),
                        format!("This machine is too slow: {behind} ticks behind."),
                    );
                }
                _ => {}
            }
        }
    }

    pub fn note(&mut self, tick: Tick, text: String) {
        self.add(tick, theme::TEXT, text, &[]);
    }

    pub fn warn(&mut self, tick: Tick, text: String) {
        self.add(tick, theme::WARNING, text, &[]);
    }

    fn add(&mut self, tick: Tick, color: Color32, text: String, differences: &[Difference]) {
        let differences = differences.iter().take(MAX_DIFFERENCES).cloned().collect();
        self.entries.truncate(MAX_ENTRIES - 1);
        self.entries.push_front(Entry { tick, color, text, differences });
    }

    fn raise(&mut self, text: String, color: Color32) {
        (self.alarm, self.alarm_left) = (Some((text, color)), ALARM_TIME);
    }

    pub fn advance(&mut self, elapsed: Duration) {
        self.alarm_left = self.alarm_left.saturating_sub(elapsed);
    }

    /// Fresh news of this client's health.
    pub fn alarm(&self) -> Option<(String, Color32)> {
        self.alarm.clone().filter(|_| !self.alarm_left.is_zero())
    }

    #[cfg(test)]
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.text.as_str())
    }

    pub fn show(&self, ui: &mut Ui) {
        theme::caption(ui, "Journal, by tick");
        ui.spacing_mut().item_spacing.y = 4.0;
        ui.spacing_mut().interact_size.y = 16.0;
        for entry in &self.entries {
            ui.horizontal_top(|ui| {
                ui.label(
                    RichText::new(format!("{:>5}", entry.tick.get()))
                        .monospace()
                        .color(theme::MUTED),
                );
                ui.vertical(|ui| {
                    ui.label(RichText::new(&entry.text).size(13.0).color(entry.color));
                    entry.differences.iter().for_each(|difference| show_difference(ui, difference));
                });
            });
        }
    }
}

fn show_difference(ui: &mut Ui, difference: &Difference) {
    let mut line = |text: String, color| ui.label(RichText::new(text).monospace().color(color));
    if difference.more().is_some() {
        line(difference.to_string(), theme::MUTED);
    } else {
        line(difference.path().into(), theme::TEXT);
        line(format!("- yours  {}", difference.left()), theme::DANGER);
        line(format!("+ agreed {}", difference.right()), theme::GOOD);
    }
}

/// What a player did, in words that follow "You" as well as a name.
pub fn deed(presence: Presence) -> &'static str {
    match presence {
        Presence::Joined => "joined",
        Presence::Away => "went silent",
        Presence::Back => "came back",
        Presence::TimedOut => "stayed away too long",
        Presence::Evicted(Offence::LostVotes) => "lost too many votes, and had to go",
        Presence::Evicted(Offence::WithheldVotes) => "stopped voting, and had to go",
        Presence::Evicted(_) => "sent too much, and had to go",
        _ => "left",
    }
}
