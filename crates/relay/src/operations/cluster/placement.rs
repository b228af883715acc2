//! Decides which relay has a room or keeps a queue.
//!
//! A relay's status outlives it by a few seconds, and a client that is sent to a lost relay fails.
//! So new work goes to another relay only once that has renewed its status after the client asked.
//! Until then the answer is `None`, and the caller asks again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use redis::RedisResult;

use super::registry::{Registry, Status};
use crate::cluster::Location;

/// The lease of a queue, and of a room whose first player is still on its way to it.
const SHORT_LEASE: Duration = Duration::from_secs(15);
/// A redirect costs a handshake, so work moves only to a relay that is this much emptier.
const LOAD_MARGIN: f64 = 0.05;

/// `status` is this relay's own.
pub(super) fn locate_room(
    registry: &mut Registry,
    status: Status,
    name: &str,
    may_create: bool,
    asked_at: Instant,
) -> RedisResult<Option<Location>> {
    let own = registry.own_name.clone();
    // A room that was promised to this relay, and not opened, moves on only if it has to.
    let replaced = (!status.takes_rooms).then_some(own.as_str());
    registry.relays.insert(own.clone(), status);
    let best = choose(&registry.relays, &own).to_owned();
    let candidate = (may_create && registry.has_heard_since(&best, asked_at)).then_some(&*best);
    let owner = registry.place(&registry.room_key(name), candidate, replaced, SHORT_LEASE)?;
    let must_wait = |owner: &String| {
        may_create && candidate.is_none() && (owner.is_empty() || replaced == Some(owner))
    };
    Ok(owner.filter(|owner| !must_wait(owner)).and_then(|owner| location_of(registry, &owner)))
}

pub(super) fn locate_queue(
    registry: &mut Registry,
    status: Status,
    key: &str,
    asked_at: Instant,
) -> RedisResult<Option<Location>> {
    let (own, key) = (registry.own_name.clone(), registry.queue_key(key));
    let Some(owner) = registry.place(&key, Some(&own), None, SHORT_LEASE)? else {
        return Ok(Some(Location::Unknown));
    };
    if !registry.relays.contains_key(&owner) {
        registry.register(status.clone())?;
    }
    registry.relays.insert(own, status);
    let next = choose(&registry.relays, &owner).to_owned();
    if !registry.relays.get(&next).is_some_and(|status| status.takes_rooms) {
        return Ok(Some(Location::Here));
    }
    if !registry.has_heard_since(&next, asked_at) {
        return Ok(None);
    }
    Ok(match registry.place(&key, Some(&next), Some(&owner), SHORT_LEASE)? {
        Some(owner) if owner == next => location_of(registry, &owner),
        // Another relay has moved it meanwhile.
        Some(_) => None,
        None => Some(Location::Unknown),
    })
}

/// It is `None` for a relay whose status has not been read yet.
fn location_of(registry: &Registry, owner: &str) -> Option<Location> {
    if owner.is_empty() || owner == registry.own_name {
        return Some(Location::Here);
    }
    registry.relays.get(owner).map(|status| Location::Elsewhere(status.url.clone()))
}

/// The relay for new work: `preferred`, unless it takes none or another is clearly emptier.
fn choose<'a>(relays: &'a BTreeMap<String, Status>, preferred: &'a str) -> &'a str {
    let load = |(name, status): (&'a String, &Status)| {
        let head_start = if name == preferred { LOAD_MARGIN } else { 0.0 };
        (status.connections as f64 / status.capacity.max(1) as f64 - head_start, name.as_str())
    };
    let open = relays.iter().filter(|(_, status)| status.takes_rooms).map(load);
    open.min_by(|left, right| left.0.total_cmp(&right.0)).map_or(preferred, |(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_stays_unless_its_relay_drains_or_another_is_clearly_emptier() {
        let choice = |own, takes_rooms| {
            let status = |connections| Status { connections, capacity: 100, ..Status::default() };
            let relays = BTreeMap::from([
                ("dead".into(), status(0)),
                ("other".into(), Status { takes_rooms: true, ..status(20) }),
                ("own".into(), Status { takes_rooms, ..status(own) }),
            ]);
            choose(&relays, "own").to_owned()
        };
        assert_eq!(
            [choice(24, true), choice(26, true), choice(0, false)],
            ["own", "other", "other"]
        );
    }
}
