//! What a cluster keeps in Redis. Commands never pass through it.
//!
//! ```text
//! tickloom:1:relays        a hash: each relay's HOST:PORT, and its status
//! tickloom:1:room:NAME     the relay that has the room
//! tickloom:1:queue:KEY     the relay that keeps the quick-match queue
//! tickloom:1:cases:KIND    a list of rooms that want a referee of that kind
//! tickloom:1:run           which run of Redis the relays last saw
//! tickloom:1:settling      set for a moment after that has changed
//! ```
//!
//! In a Redis Cluster they begin with `{tickloom:1}`.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use redis::{Client, Connection, RedisResult, cmd};
use serde::{Deserialize, Serialize};

use super::connection;

/// After Redis has lost its data, no room is placed until every relay has had time to list its own.
const SETTLING: Duration = Duration::from_millis(2_500);
/// A relay that has not renewed its status for this long gets nothing new.
const ALIVE: Duration = Duration::from_secs(3);
const FORGOTTEN: Duration = Duration::from_secs(10 * 60);
const REFEREE_REQUEST_LIFE: Duration = Duration::from_secs(5);
const MAX_REFEREE_REQUESTS: i64 = 256;
const KEYS_PER_CALL: usize = 512;

/// Keys: run, settling, relays. Arguments: the run's id or '' if it is unknown, the settling time,
/// this relay, its status, and 1 to settle in any case.
const REGISTER: &str = "
    local before = redis.call('GET', KEYS[1])
    if not before or (ARGV[1] ~= '' and ARGV[1] ~= before) or ARGV[5] == '1' then
        redis.call('SET', KEYS[1], ARGV[1] ~= '' and ARGV[1] or before or 'unknown')
        redis.call('SET', KEYS[2], 1, 'PX', ARGV[2])
    end
    return redis.call('HSET', KEYS[3], ARGV[3], ARGV[4])";

/// Keys: run, settling, the place. Arguments: the relay to give it to or '', for how long, and the
/// relay that may be replaced or ''. It returns who has it, '' for nobody, or nil while settling.
const PLACE: &str = "
    local owner = redis.call('GET', KEYS[3])
    if owner and owner ~= ARGV[3] then return owner end
    if redis.call('EXISTS', KEYS[1]) == 0 or redis.call('EXISTS', KEYS[2]) == 1 then return nil end
    if ARGV[1] == '' then return owner or '' end
    redis.call('SET', KEYS[3], ARGV[1], 'PX', ARGV[2])
    return ARGV[1]";

/// Keys: places. Arguments: this relay, and for how long, or 0 to let go. It returns how many of
/// them another relay has.
const HOLD: &str = "
    local foreign = 0
    for _, key in ipairs(KEYS) do
        local owner = redis.call('GET', key)
        if owner and owner ~= ARGV[1] then foreign = foreign + 1
        elseif ARGV[2] == '0' then redis.call('DEL', key)
        else redis.call('SET', key, ARGV[1], 'PX', ARGV[2]) end
    end
    return foreign";

/// What a relay tells the others about itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    pub(super) url: String,
    pub(super) connections: u64,
    pub(super) capacity: u64,
    pub(super) takes_rooms: bool,
    /// The kinds of referee that it has.
    #[serde(rename = "benches")]
    pub(super) referee_kinds: BTreeSet<String>,
    /// By Redis's clock, so that the relays' own need not agree.
    pub(super) written_at_ms: u64,
}

fn ms(time: Duration) -> u64 {
    time.as_millis() as u64
}

pub(super) struct Registry {
    connection: Connection,
    prefix: &'static str,
    /// It is empty if Redis's permissions hide it.
    run_id: String,
    /// Redis may have lost data since this relay last spoke to it, and has no run's id to tell by.
    must_settle: bool,
    /// A reading of Redis's clock, and when it arrived.
    clock: (u64, Instant),
    pub(super) own_name: String,
    /// A relay that has fallen silent keeps only its URL, where its rooms may come back.
    pub(super) relays: BTreeMap<String, Status>,
}

impl Registry {
    /// `is_return` says that this relay has been connected before.
    pub(super) fn connect(client: &Client, own_name: String, is_return: bool) -> RedisResult<Self> {
        let (mut connection, prefix) = connection::open(client)?;
        // The usual permissions count `INFO` as dangerous, and some hosts have removed it.
        let run_id: String = match cmd("INFO").arg("server").query(&mut connection) {
            Ok(info) => redis::InfoDict::get(&info, "run_id").unwrap_or_default(),
            Err(error) if error.is_io_error() => return Err(error),
            Err(_) => String::new(),
        };
        let must_settle = is_return && run_id.is_empty();
        let (clock, relays) = ((0, Instant::now()), BTreeMap::new());
        let mut registry =
            Self { connection, prefix, run_id, must_settle, clock, own_name, relays };
        registry.rehearse().map(|()| registry)
    }

    /// Uses the commands that a heartbeat does not, so that a missing permission shows at once and
    /// not at some player's cost. No room has an empty name, and no referee an empty kind.
    fn rehearse(&mut self) -> RedisResult<()> {
        self.place(&self.queue_key(""), None, None, ALIVE)?;
        self.hold([&String::new()], ALIVE)?;
        self.hold([&String::new()], Duration::ZERO)?;
        self.post_referee_request("", "", "")?;
        self.take_referee_request("")?;
        cmd("HDEL").arg((self.key("relays"), "")).exec(&mut self.connection)
    }

    fn key(&self, name: &str) -> String {
        format!("{}:{name}", self.prefix)
    }

    pub(super) fn room_key(&self, name: &str) -> String {
        self.key(&format!("room:{name}"))
    }

    pub(super) fn queue_key(&self, key: &str) -> String {
        self.key(&format!("queue:{key}"))
    }

    /// Whether a relay is known to have been alive after `moment`.
    pub(super) fn has_heard_since(&self, relay: &str, moment: Instant) -> bool {
        let (read, read_at) = self.clock;
        let since = (read + ms(moment.saturating_duration_since(read_at)))
            .saturating_sub(ms(read_at.saturating_duration_since(moment)));
        relay == self.own_name || self.relays.get(relay).is_some_and(|it| it.written_at_ms > since)
    }

    /// Renews this relay's status and reads the others. Returns whether Redis had none for it.
    pub(super) fn register(&mut self, mut status: Status) -> RedisResult<bool> {
        let (seconds, micros): (u64, u64) = cmd("TIME").query(&mut self.connection)?;
        let (now, relays) = (seconds * 1_000 + micros / 1_000, self.key("relays"));
        (status.written_at_ms, self.clock) = (now, (now, Instant::now()));
        let status = serde_json::to_string(&status).expect("a status is plain data");
        let is_new = (self.guarded(REGISTER, &relays))
            .arg((&self.run_id, ms(SETTLING), &self.own_name, status))
            .arg(std::mem::take(&mut self.must_settle))
            .query(&mut self.connection)?;

        let statuses: BTreeMap<String, String> =
            cmd("HGETALL").arg(&relays).query(&mut self.connection)?;
        self.relays.clear();
        for (name, status) in statuses {
            let status: Status = serde_json::from_str(&status).unwrap_or_default();
            match Duration::from_millis(now.saturating_sub(status.written_at_ms)) {
                age if age < ALIVE => _ = self.relays.insert(name, status),
                age if age < FORGOTTEN => {
                    self.relays.insert(name, Status { url: status.url, ..Status::default() });
                }
                _ => cmd("HDEL").arg((&relays, name)).exec(&mut self.connection)?,
            }
        }
        Ok(is_new)
    }

    /// Gives `key` to `candidate`, unless a relay other than `replaced` has it. Returns who has it
    /// then, which is empty for nobody, or `None` while Redis is settling.
    pub(super) fn place(
        &mut self,
        key: &str,
        candidate: Option<&str>,
        replaced: Option<&str>,
        lease: Duration,
    ) -> RedisResult<Option<String>> {
        let arguments = (candidate.unwrap_or_default(), ms(lease), replaced.unwrap_or_default());
        self.guarded(PLACE, key).arg(arguments).query(&mut self.connection)
    }

    /// Renews this relay's hold on rooms, or lets go with no lease. Returns how many another has.
    pub(super) fn hold<'a>(
        &mut self,
        rooms: impl IntoIterator<Item = &'a String>,
        lease: Duration,
    ) -> RedisResult<u64> {
        let keys: Vec<_> = rooms.into_iter().map(|name| self.room_key(name)).collect();
        let mut hold = |keys: &[String]| {
            let arguments = (HOLD, keys.len(), keys, &self.own_name, ms(lease));
            cmd("EVAL").arg(arguments).query::<u64>(&mut self.connection)
        };
        keys.chunks(KEYS_PER_CALL).map(&mut hold).sum()
    }

    pub(super) fn post_referee_request(
        &mut self,
        kind: &str,
        url: &str,
        room: &str,
    ) -> RedisResult<()> {
        let key = self.key(&format!("cases:{kind}"));
        (redis::pipe().cmd("RPUSH").arg((&key, format!("{url} {room}"))))
            .cmd("LTRIM")
            .arg((&key, -MAX_REFEREE_REQUESTS, -1))
            .cmd("PEXPIRE")
            .arg((&key, ms(REFEREE_REQUEST_LIFE)))
            .exec(&mut self.connection)
    }

    /// A relay's URL and the name of its room.
    pub(super) fn take_referee_request(
        &mut self,
        kind: &str,
    ) -> RedisResult<Option<(String, String)>> {
        let key = self.key(&format!("cases:{kind}"));
        let request: Option<String> = cmd("LPOP").arg(key).query(&mut self.connection)?;
        Ok(request.and_then(|request| {
            request.split_once(' ').map(|(url, room)| (url.into(), room.into()))
        }))
    }

    /// A script whose keys are the two that guard against lost data, and `key`.
    fn guarded(&self, script: &str, key: &str) -> redis::Cmd {
        let mut command = cmd("EVAL");
        command.arg((script, 3, self.key("run"), self.key("settling"), key));
        command
    }
}
