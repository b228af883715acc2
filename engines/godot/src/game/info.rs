//! Reads the `TickloomInfo` that a game's `_info` returns.

use std::time::Duration;

use godot::prelude::*;
use tickloom::{GameInfo, Mode, Rules, SpeedControl, Tick};

struct Fields(Gd<Object>);

impl Fields {
    fn get<T: FromGodot>(&self, name: &str) -> Result<T, String> {
        let value = self.0.get(name);
        value.try_to().map_err(|_| format!("the game's `{name}` cannot be {value}"))
    }

    fn seconds(&self, name: &str) -> Result<Duration, String> {
        Duration::try_from_secs_f64(self.get(name)?)
            .map_err(|_| format!("the game's `{name}` is not a time"))
    }

    fn unless_zero(&self, name: &str) -> Result<Option<u32>, String> {
        Ok(Some(self.get(name)?).filter(|&number| number != 0))
    }

    fn rules(&self) -> Result<Rules, String> {
        let (mut rules, turn) = (Rules::default(), self.seconds("lockstep_turn")?);
        rules.mode = if turn.is_zero() { Mode::Rollback } else { Mode::Lockstep { turn } };
        rules.last_tick = self.unless_zero("last_tick")?.map(Tick::new);
        rules.grace = self.seconds("grace")?;
        rules.seat_hold = self.seconds("seat_hold")?;
        rules.rematch_time = self.seconds("rematch_time")?;
        rules.max_prediction = self.unless_zero("max_prediction")?;
        rules.shared_delay = self.get("shared_delay")?;
        rules.server_commands = self.get("server_commands")?;
        rules.never_evict = self.get("never_evict")?;
        rules.always_referee = self.get("always_referee")?;
        if self.get("owner_sets_speed")? {
            rules.speed_control = SpeedControl::Owner;
        }
        Ok(rules)
    }
}

pub(super) fn read(info: &Variant) -> Result<GameInfo, String> {
    let fields =
        Fields(info.try_to().map_err(|_| "the game's `_info` must return a TickloomInfo")?);
    let (name, rules) = (fields.get::<String>("name")?, fields.rules()?);
    let info = GameInfo::new(name, fields.get("version")?).with_tick_rate(fields.get("tick_rate")?);
    Ok(info.with_rules(|it| *it = rules))
}
