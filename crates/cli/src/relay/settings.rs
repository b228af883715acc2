//! A relay's settings. Each is a flag, a variable in the environment and a key in a TOML file, and
//! they outrank each other in that order.

use std::collections::BTreeMap;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::BoolishValueParser;
use serde::{Deserialize, Serialize};
use tickloom_cli_common::{Error, files};
use tickloom_relay::{CertificateFiles, Config, Limits, Webhook};
use toml::{Spanned, Table, Value};

use super::keys;
use super::logging::{LogFormat, LogLevel};

const KIND: &str = "settings file";
/// The version of the file's format. A file that names none is of version 1.
const VERSION: i64 = 1;
const DEFAULT_DRAIN_SECONDS: u32 = 60 * 60;

#[derive(Clone, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub(super) struct Settings {
    /// The address for both UDP and TCP [default: a free port of 127.0.0.1]
    #[arg(long, env = "TICKLOOM_LISTEN", value_name = "ADDR")]
    listen: Option<String>,
    /// The HOST or HOST:PORT that clients reach, if that is not the listening address
    #[arg(long, env = "TICKLOOM_PUBLIC_ADDRESS", value_name = "HOST")]
    public_address: Option<String>,
    /// Keep replays, results and desync reports here, and resume matches after a crash
    #[arg(long, env = "TICKLOOM_REPLAYS", value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Serve /metrics, /healthz and /readyz here
    #[arg(long, env = "TICKLOOM_METRICS", value_name = "ADDR")]
    metrics: Option<String>,
    /// Take a backend's commands here, over HTTP, with a token whose role is `server`
    #[arg(long, env = "TICKLOOM_API", value_name = "ADDR")]
    api: Option<String>,
    /// Join the cluster that shares this Redis or Valkey server
    #[arg(long, env = "TICKLOOM_REDIS", hide_env_values = true, value_name = "URL")]
    redis: Option<String>,
    /// Post each match's result here
    #[arg(long, env = "TICKLOOM_WEBHOOK", hide_env_values = true, value_name = "URL")]
    webhook: Option<String>,
    /// The key that signs those posts
    #[arg(long, env = "TICKLOOM_WEBHOOK_KEY_FILE", value_name = "FILE")]
    webhook_key_file: Option<PathBuf>,
    /// The threads that carry rooms [default: one for each core]
    #[arg(long, env = "TICKLOOM_THREADS", value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// How long a busy thread lets packets gather [default: 2]
    #[arg(long, env = "TICKLOOM_BATCHING_MS", value_name = "MS")]
    batching_ms: Option<u8>,
    /// How long matches may go on after SIGTERM [default: 3600]
    #[arg(long, env = "TICKLOOM_DRAIN_SECONDS", value_name = "S")]
    drain_seconds: Option<u32>,
    /// The least that is worth a line on standard error [default: info]
    #[arg(long, env = "TICKLOOM_LOG_LEVEL", value_name = "LEVEL")]
    pub(super) log_level: Option<LogLevel>,
    /// The form of those lines [default: text]
    #[arg(long, env = "TICKLOOM_LOG_FORMAT", value_name = "FORMAT")]
    pub(super) log_format: Option<LogFormat>,

    /// Admit only tokens signed with the key in this file, or in TICKLOOM_KEY. Give two to change keys
    #[arg(long, env = "TICKLOOM_KEY_FILE", value_name = "FILE", help_heading = "Admission")]
    #[serde(deserialize_with = "one_or_many")]
    key_file: Option<Vec<PathBuf>>,
    /// Listen beyond loopback with no key, so that anyone can create rooms
    #[arg(long, env = "TICKLOOM_OPEN", help_heading = "Admission", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    open: Option<bool>,
    /// What referees must show as their token [default: with no key, loopback may referee]
    #[arg(long, env = "TICKLOOM_REFEREE_SECRET_FILE", value_name = "FILE")]
    #[arg(help_heading = "Admission")]
    referee_secret_file: Option<PathBuf>,
    /// A certificate chain in PEM form, read again when it changes [default: self-signed]
    #[arg(long, env = "TICKLOOM_CERT_FILE", value_name = "FILE", help_heading = "Admission")]
    cert_file: Option<PathBuf>,
    /// The certificate's private key in PEM form
    #[arg(long, env = "TICKLOOM_CERT_KEY_FILE", value_name = "FILE", help_heading = "Admission")]
    cert_key_file: Option<PathBuf>,
    /// Allow WebSocket without TLS beyond loopback
    #[arg(long, env = "TICKLOOM_PLAIN_WEBSOCKET", help_heading = "Admission", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    plain_websocket: Option<bool>,

    /// Connections in all [default: 16384]
    #[arg(long, env = "TICKLOOM_MAX_CONNECTIONS", value_name = "N", help_heading = "Limits")]
    max_connections: Option<usize>,
    /// Connections, and rooms, for one address [default: 128, and any number for loopback]
    #[arg(long, env = "TICKLOOM_MAX_PER_ADDRESS", value_name = "N", help_heading = "Limits")]
    max_per_address: Option<usize>,
    /// Connections that have not said hello [default: 1024]
    #[arg(long, env = "TICKLOOM_MAX_HANDSHAKES", value_name = "N", help_heading = "Limits")]
    max_handshakes: Option<usize>,
    /// Handshakes a second [default: 1000]
    #[arg(long, env = "TICKLOOM_MAX_HANDSHAKE_RATE", value_name = "N", help_heading = "Limits")]
    max_handshake_rate: Option<u32>,
    /// Packets a second on one connection, each way [default: 4000]
    #[arg(long, env = "TICKLOOM_MAX_PACKET_RATE", value_name = "N", help_heading = "Limits")]
    max_packet_rate: Option<u32>,
    /// Rooms in all [default: 8192]
    #[arg(long, env = "TICKLOOM_MAX_ROOMS", value_name = "N", help_heading = "Limits")]
    max_rooms: Option<usize>,
    /// One room's log [default: 128]
    #[arg(long, env = "TICKLOOM_MAX_LOG_MIB", value_name = "MIB", help_heading = "Limits")]
    max_log_mib: Option<u16>,
    /// A request to join, with any saved match [default: 1]
    #[arg(long, env = "TICKLOOM_MAX_HELLO_MIB", value_name = "MIB", help_heading = "Limits")]
    max_hello_mib: Option<u16>,
    /// A snapshot for a player who joins late or heals [default: 32]
    #[arg(long, env = "TICKLOOM_MAX_SNAPSHOT_MIB", value_name = "MIB", help_heading = "Limits")]
    max_snapshot_mib: Option<u16>,
    /// The states in one desync report [default: 32]
    #[arg(long, env = "TICKLOOM_MAX_REPORT_MIB", value_name = "MIB", help_heading = "Limits")]
    max_report_mib: Option<u16>,
    /// All stored desync reports; the oldest make way [default: 1024]
    #[arg(long, env = "TICKLOOM_MAX_STORED_REPORTS_MIB", value_name = "MIB")]
    #[arg(help_heading = "Limits")]
    max_stored_reports_mib: Option<u32>,
    /// How long a connection may take to say hello [default: 15]
    #[arg(long, env = "TICKLOOM_HELLO_SECONDS", value_name = "S", help_heading = "Limits")]
    hello_seconds: Option<u32>,
    /// How long a room or a quick match waits for players [default: 600]
    #[arg(long, env = "TICKLOOM_LOBBY_SECONDS", value_name = "S", help_heading = "Limits")]
    lobby_seconds: Option<u32>,
}

fn one_or_many<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Option<Vec<PathBuf>>, D::Error> {
    let paths = match Value::deserialize(from)? {
        many @ Value::Array(_) => many,
        one => Value::Array(vec![one]),
    };
    paths.try_into().map_err(serde::de::Error::custom)
}

impl Settings {
    /// These settings, and for the rest those of a file.
    pub(super) fn over_file(self, path: &Path) -> Result<Self, Error> {
        let file = parse(&files::read_text(KIND, path)?);
        let mut file = file.map_err(|problem| Error::in_file(KIND, path, problem))?;
        file.anchor_paths(path.parent().unwrap_or(Path::new("")));
        let mut merged = Table::try_from(file).map_err(Error::new)?;
        merged.extend(Table::try_from(self).map_err(Error::new)?);
        merged.try_into().map_err(Error::new)
    }

    /// A file's paths are relative to that file.
    fn anchor_paths(&mut self, folder: &Path) {
        let single = [
            &mut self.replays,
            &mut self.webhook_key_file,
            &mut self.referee_secret_file,
            &mut self.cert_file,
            &mut self.cert_key_file,
        ];
        for path in single.into_iter().flatten().chain(self.key_file.iter_mut().flatten()) {
            *path = folder.join(&path);
        }
    }

    pub(super) fn drain_time(&self) -> Duration {
        seconds(self.drain_seconds.unwrap_or(DEFAULT_DRAIN_SECONDS))
    }

    pub(super) fn into_config(self) -> Result<Config, Error> {
        let mut config = Config::default();
        self.apply_limits(&mut config.limits);
        set(&mut config.listen, self.listen.map(|it| address("listen", &it)).transpose()?);
        set(&mut config.threads, self.threads.or(std::thread::available_parallelism().ok()));
        set(&mut config.batching, self.batching_ms.map(|ms| Duration::from_millis(ms.into())));
        set(&mut config.open, self.open);
        set(&mut config.plain_websocket, self.plain_websocket);
        (config.public_address, config.folder) = (self.public_address, self.replays);
        config.finished_kept = 0;
        config.referee_secret = self.referee_secret_file.as_deref().map(keys::read).transpose()?;
        config.certificate =
            both(("cert-file", self.cert_file), ("cert-key-file", self.cert_key_file))?
                .map(|(chain, key)| CertificateFiles::new(chain, key));

        let operations = &mut config.operations;
        operations.token_keys = keys::token_keys(&self.key_file.unwrap_or_default())?;
        operations.metrics = self.metrics.map(|it| address("metrics", &it)).transpose()?;
        operations.api = self.api.map(|it| address("api", &it)).transpose()?;
        operations.redis = self.redis;
        if let Some((url, key)) =
            both(("webhook", self.webhook), ("webhook-key-file", self.webhook_key_file))?
        {
            operations.webhook = Some(Webhook::new(&url, keys::read(&key)?).map_err(Error::new)?);
        }
        Ok(config)
    }

    fn apply_limits(&self, limits: &mut Limits) {
        let bytes = |mib: Option<u16>| mib.map(|mib| usize::from(mib).saturating_mul(1 << 20));
        limits.per_address = self.max_per_address;
        set(&mut limits.connections, self.max_connections);
        set(&mut limits.handshakes, self.max_handshakes);
        set(&mut limits.handshakes_per_second, self.max_handshake_rate);
        set(&mut limits.packets_per_second, self.max_packet_rate);
        set(&mut limits.rooms, self.max_rooms);
        set(&mut limits.hello_time, self.hello_seconds.map(seconds));
        set(&mut limits.room.lobby_time, self.lobby_seconds.map(seconds));
        set(&mut limits.room.log_bytes, bytes(self.max_log_mib));
        set(&mut limits.room.hello_bytes, bytes(self.max_hello_mib));
        set(&mut limits.room.snapshot_bytes, bytes(self.max_snapshot_mib));
        set(&mut limits.room.report_bytes, bytes(self.max_report_mib));
        let stored = self.max_stored_reports_mib.map(|mib| u64::from(mib) << 20);
        set(&mut limits.stored_report_bytes, stored);
    }
}

/// The error completes "the file …". It names the line, and never quotes it: it may hold a password.
fn parse(text: &str) -> Result<Settings, String> {
    let fault = |offset: usize, problem: &str| {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        format!("has a fault on line {line}: {}", problem.trim())
    };
    let mut entries: BTreeMap<Spanned<String>, Value> = toml::from_str(text)
        .map_err(|error| fault(error.span().unwrap_or_default().start, error.message()))?;
    if let Some((key, version)) = entries.remove_entry("version")
        && version != Value::Integer(VERSION)
    {
        let problem =
            format!("`version` must be {VERSION}, with no quotes: this build reads no other");
        return Err(fault(key.span().start, &problem));
    }
    let mut table = Table::new();
    for (key, value) in entries {
        let (name, offset) = (key.get_ref().replace('_', "-"), key.span().start);
        let alone = Table::from_iter([(name.clone(), value.clone())]).try_into::<Settings>();
        let problem = match alone.as_ref().map_err(|error| error.message()) {
            Ok(_) if table.insert(name.clone(), value).is_none() => continue,
            Ok(_) => "is there twice".into(),
            Err(why) if why.starts_with("unknown field") => {
                "is not a setting; the keys are the flags of `relay --help`, in no section".into()
            }
            Err(why) => format!("must be {}", expectation(why)),
        };
        return Err(fault(offset, &format!("`{name}` {problem}")));
    }
    table.try_into().map_err(|error| fault(0, error.message()))
}

/// What one of serde's messages asks for, without what it found.
fn expectation(message: &str) -> &str {
    match message.rsplit("expected ").next().unwrap_or(message) {
        "u8" => "a whole number from 0 to 255, with no quotes",
        "u16" => "a whole number from 0 to 65535, with no quotes",
        "u32" | "usize" => "a whole number from 0, with no quotes",
        "a nonzero usize" => "a whole number from 1, with no quotes",
        "a boolean" => "true or false, with no quotes",
        other => other,
    }
}

fn set<T>(field: &mut T, value: Option<T>) {
    value.into_iter().for_each(|value| *field = value);
}

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

fn both<A, B>(
    first: (&str, Option<A>),
    second: (&str, Option<B>),
) -> Result<Option<(A, B)>, Error> {
    if first.1.is_some() != second.1.is_some() {
        return Err(Error::new(format_args!("`{}` and `{}` go together", first.0, second.0)));
    }
    Ok(first.1.zip(second.1))
}

fn address(setting: &str, text: &str) -> Result<SocketAddr, Error> {
    let found =
        text.trim().to_socket_addrs().ok().and_then(|it| it.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| {
        Error::new(format_args!("`{setting}` is {text:?}; it must be like 127.0.0.1:4433"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_file_is_valid() {
        let settings = parse(include_str!("../../../../deploy/relay.toml")).unwrap();
        assert_eq!(settings.listen.as_deref(), Some("[::]:4433"));
    }

    #[test]
    fn pinned_file_of_version_1_keeps_its_meaning() {
        let text = include_str!("../../../../testing/pinned-results/fixtures/v1/relay.toml");
        let mut written: Table = toml::from_str(text).unwrap();
        written.remove("version");
        assert_eq!(Table::try_from(parse(text).unwrap()).unwrap(), written);
    }

    #[test]
    fn flags_outrank_the_file_whose_paths_are_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("relay.toml");
        let text = "\u{feff}max_rooms = 5\r\nthreads = 3\r\nopen = true\r\nreplays = 'here'\r\n";
        std::fs::write(&path, text).unwrap();
        let flags = Settings { max_rooms: Some(7), open: Some(false), ..Settings::default() };
        let config = flags.over_file(&path).unwrap().into_config().unwrap();
        assert_eq!((config.limits.rooms, config.threads.get(), config.open), (7, 3, false));
        assert_eq!(config.folder, Some(folder.path().join("here")));
    }

    #[test]
    fn fault_names_its_line_and_shows_no_secret() {
        for (text, expected) in [
            ("open = true\nrediss = 'redis://:hunter2@host'", "line 2: `rediss` is not a setting"),
            ("\n\nthreads = 'redis://:hunter2@host'", "line 3: `threads` must be"),
            ("redis = redis://:hunter2@host", "line 1: "),
            ("colour = 'red'\nversion = 2", "line 2: `version` must be 1"),
            ("max_rooms = 1\nmax-rooms = 2", "`max-rooms` is there twice"),
        ] {
            let message = parse(text).err().unwrap();
            assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
        }
    }
}
