//! What `diff` found, as text and as JSON.

use std::fmt;

use serde::Serialize;
use tickloom::Tick;
use tickloom::state::Difference;
use tickloom_cli_common::output::{BAD, GOOD, Table, counted, grouped, plain};

/// Its strings may come from files, so each renderer makes them safe for its own medium.
#[derive(Default, Serialize)]
pub(super) struct Findings {
    pub ok: bool,
    /// What "here" and "there" stand for.
    pub left: String,
    pub right: String,
    /// The first tick that is known to differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tick: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields: Option<Vec<Difference>>,
    /// The last tick that is known to be equal.
    pub last_equal: Option<u32>,
    /// On how many ticks two recordings were found equal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equal_ticks: Option<u64>,
    /// The tick of a desync report's vote, and what the sides' states differ in by then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vote: Option<Vote>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Vote {
    pub room: String,
    pub tick: u32,
    pub sides: Vec<Party>,
    pub fields: Vec<Difference>,
}

#[derive(Serialize)]
pub(super) struct Party {
    pub name: String,
    pub hash: String,
    pub upheld: bool,
    pub platform: String,
    pub build: String,
    pub fingerprint: String,
    /// Where its state differs from the first side's, as far as both are known.
    #[serde(skip)]
    pub fields: Vec<Difference>,
}

impl Party {
    pub const HEADINGS: [&str; 6] = ["side", "verdict", "hash", "platform", "build", "arithmetic"];

    pub fn cells(&self) -> [&str; 6] {
        let verdict = if self.upheld { "upheld" } else { "not upheld" };
        [&self.name, verdict, &self.hash, &self.platform, &self.build, &self.fingerprint]
    }
}

impl Findings {
    pub fn part_at(&mut self, tick: Tick, fields: Vec<Difference>) {
        (self.ok, self.tick, self.fields) = (false, Some(tick.get()), Some(fields));
    }

    pub fn fields(&self) -> &[Difference] {
        self.fields.as_deref().unwrap_or_default()
    }

    pub fn headline(&self) -> String {
        match (self.tick, self.last_equal) {
            (None, _) => format!(
                "Equal on {} that both hold.",
                counted(self.equal_ticks.unwrap_or(0), "tick")
            ),
            (Some(tick), Some(equal)) if tick.saturating_sub(equal) > 1 => {
                format!("They part after tick {}, by tick {}.", grouped(equal), grouped(tick))
            }
            (Some(tick), Some(_)) => format!("They part at tick {}.", grouped(tick)),
            (Some(tick), None) => {
                format!("They differ at tick {}, the first that can be compared.", grouped(tick))
            }
        }
    }

    /// Who was wrong, on which tick and in which field, as far as that is known.
    pub fn verdict(&self) -> String {
        let (Some(vote), Some(tick)) = (&self.vote, self.tick) else { return self.headline() };
        let names = |upheld| {
            let sides = vote.sides.iter().filter(|side| side.upheld == upheld);
            sides.map(|side| side.name.as_str()).collect::<Vec<_>>().join(" and ")
        };
        let who = match (names(true), names(false)) {
            (right, all) if right.is_empty() => format!("The vote could not decide between {all}"),
            (_, wrong) if wrong.is_empty() => "The states differed".into(),
            (_, wrong) => format!("The state of {wrong} was wrong"),
        };
        let when = match self.last_equal.filter(|equal| tick.saturating_sub(*equal) > 1) {
            Some(equal) => format!("between ticks {} and {}", grouped(equal + 1), grouped(tick)),
            None => format!("on tick {}", grouped(tick)),
        };
        let place = match self.fields() {
            [] => String::new(),
            [only] => format!(", in `{}`", only.path()),
            [first, ..] => format!(", in several fields, such as `{}`", first.path()),
        };
        format!("{who}: it parted {when}{place}.")
    }

    /// The vote, if its fields are not the ones that are shown first.
    pub fn later_vote(&self) -> Option<&Vote> {
        self.vote.as_ref().filter(|vote| vote.fields != self.fields() && !vote.fields.is_empty())
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(vote) = &self.vote {
            let mut table = Table::new(Party::HEADINGS);
            vote.sides.iter().for_each(|side| table.row(side.cells().map(plain)));
            writeln!(
                out,
                "Room {}, vote on tick {}:\n{table}\n",
                plain(&vote.room),
                grouped(vote.tick)
            )?;
        }
        let style = if self.ok { GOOD } else { BAD };
        write!(out, "{style}{}{style:#}", self.headline())?;
        if !self.fields().is_empty() {
            write!(out, " Here is {}, and there is {}.", plain(&self.left), plain(&self.right))?;
        }
        self.fields().iter().try_for_each(|field| write!(out, "\n  {field}"))?;
        if let Some(vote) = self.later_vote() {
            write!(
                out,
                "\nBy the vote on tick {}, the first two sides differed in:",
                grouped(vote.tick)
            )?;
            vote.fields.iter().try_for_each(|field| write!(out, "\n  {field}"))?;
        }
        self.notes.iter().try_for_each(|note| write!(out, "\n{}", plain(note)))
    }
}
