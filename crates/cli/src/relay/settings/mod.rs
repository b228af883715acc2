//! A relay's settings. Each is a flag, a variable in the environment and a key in a TOML file, and
//! they outrank each other in that order.

mod file;

use std::collections::BTreeSet;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::BoolishValueParser;
use serde::{Deserialize, Serialize};
use tickloom_cli_common::{Error, files};
use tickloom_relay::{CertificateFiles, Config, Limits, Webhook};
use toml::{Table, Value};

use super::keys;
use super::logging::{LogFormat, LogLevel};

const KIND: &str = "settings file";
const DEFAULT_DRAIN_SECONDS: u32 = 60 * 60;
/// The settings that a running relay takes anew.
const RELOADED: [&str; 9] = [
    "key-file",
    "public-key-file",
    "token-audience",
    "token-issuer",
    "referee-secret-file",
    "cert-file",
    "cert-key-file",
    "webhook",
    "webhook-key-file",
];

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
    /// The URL that clients use behind a reverse proxy, such as `https://example.com/relay`
    #[arg(long, env = "TICKLOOM_PUBLIC_URL", value_name = "URL")]
    public_url: Option<String>,
    /// A proxy's address or range, whose X-Forwarded-For names the client. Give any number
    #[arg(long, env = "TICKLOOM_TRUSTED_PROXY", value_name = "ADDR", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many")]
    trusted_proxy: Option<Vec<String>>,
    /// Keep replays, results and desync reports here, and resume matches after a crash
    #[arg(long, env = "TICKLOOM_REPLAYS", value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Serve /metrics, /healthz and /readyz here
    #[arg(long, env = "TICKLOOM_METRICS", value_name = "ADDR")]
    metrics: Option<String>,
    /// List rooms, end them and take commands here, over HTTP, with a token whose role is `server`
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
    /// Admit tokens that the public keys in this PEM or JWKS file verify. Give any number
    #[arg(long, env = "TICKLOOM_PUBLIC_KEY_FILE", value_name = "FILE", help_heading = "Admission")]
    #[serde(deserialize_with = "one_or_many")]
    public_key_file: Option<Vec<PathBuf>>,
    /// What every token's `aud` must be or hold [default: anything]
    #[arg(long, env = "TICKLOOM_TOKEN_AUDIENCE", value_name = "TEXT", help_heading = "Admission")]
    token_audience: Option<String>,
    /// What every token's `iss` must be [default: anything]
    #[arg(long, env = "TICKLOOM_TOKEN_ISSUER", value_name = "TEXT", help_heading = "Admission")]
    token_issuer: Option<String>,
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

fn one_or_many<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<Vec<T>>, D::Error> {
    let values = match Value::deserialize(from)? {
        many @ Value::Array(_) => many,
        one => Value::Array(vec![one]),
    };
    values.try_into().map_err(serde::de::Error::custom)
}

impl Settings {
    /// These settings, and for the rest those of a file.
    pub(super) fn over_file(self, path: &Path) -> Result<Self, Error> {
        let file = file::parse(&files::read_text(KIND, path)?);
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
        let many = [&mut self.key_file, &mut self.public_key_file].into_iter().flatten().flatten();
        for path in single.into_iter().flatten().chain(many) {
            *path = folder.join(&path);
        }
    }

    /// The settings that differ from those of a `running` relay, and that a reload leaves as they were.
    pub(super) fn needing_a_restart(&self, running: &Self) -> Vec<String> {
        let [new, old] = [self, running].map(|it| Table::try_from(it).unwrap_or_default());
        let names: BTreeSet<_> = new.keys().chain(old.keys()).cloned().collect();
        let is_left =
            |name: &String| new.get(name) != old.get(name) && !RELOADED.contains(&&**name);
        names.into_iter().filter(is_left).collect()
    }

    /// The settings that were given, and those of the process itself, with no URL that could hold a password.
    pub(super) fn without_secrets(&self) -> Table {
        let hide = |url: &Option<String>| url.as_ref().map(|_| "(not shown)".into());
        let shown = Self {
            redis: hide(&self.redis),
            webhook: hide(&self.webhook),
            drain_seconds: self.drain_seconds.or(Some(DEFAULT_DRAIN_SECONDS)),
            log_level: Some(self.log_level.unwrap_or_default()),
            log_format: Some(self.log_format.unwrap_or_default()),
            ..self.clone()
        };
        Table::try_from(shown).unwrap_or_default()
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
        config.public_url = self.public_url;
        let proxies = self.trusted_proxy.iter().flatten().map(|it| it.parse());
        config.trusted_proxies = (proxies.collect::<Result<_, _>>())
            .map_err(|cause| Error::new(format_args!("`trusted-proxy`: {cause}")))?;
        config.finished_kept = 0;
        config.referee_secret = self.referee_secret_file.as_deref().map(keys::read).transpose()?;
        config.certificate =
            both(("cert-file", self.cert_file), ("cert-key-file", self.cert_key_file))?
                .map(|(chain, key)| CertificateFiles::new(chain, key));

        let operations = &mut config.operations;
        operations.token_keys = keys::token_keys(&self.key_file.unwrap_or_default())?;
        let public_keys = self.public_key_file.iter().flatten().map(|it| keys::read_public(it));
        operations.public_keys = public_keys.collect::<Result<_, _>>()?;
        (operations.token_audience, operations.token_issuer) =
            (self.token_audience, self.token_issuer);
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
}
