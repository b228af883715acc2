//! What an operator's tools see: metrics, health and the webhook.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use ring::hmac;
use tickloom_relay::Webhook;
use tickloom_relay::{Config, Key, Relay};

use crate::support::*;

const SECRET: &str = "the webhook's secret, of 32 bytes or more";

fn get(relay: &Relay, path: &str) -> String {
    let (mut stream, mut response) =
        (TcpStream::connect(relay.metrics_addr().unwrap()).unwrap(), String::new());
    stream.write_all(format!("GET {path} HTTP/1.1\r\nhost: relay\r\n\r\n").as_bytes()).unwrap();
    stream.read_to_string(&mut response).unwrap();
    response
}

pub fn metric(relay: &Relay, series: &str) -> f64 {
    let page = get(relay, "/metrics");
    let value = page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
    value.unwrap_or_else(|| panic!("{series} is not in {page}")).parse().unwrap()
}

pub fn with_metrics(config: &mut Config) {
    config.operations.metrics = Some("127.0.0.1:0".parse().unwrap());
}

#[test]
fn metrics_show_the_share_of_matches_that_desynced() {
    let (relay, mut clients) = start(with_metrics);
    for (room, error) in [("clean", 0), ("spoiled", 1)] {
        let players = fill(&mut clients, &relay, room, &endless(3));
        exchange(&mut clients, &players);
        clients[players[0]].error = error;
        until(&mut clients, |clients| error == 0 || clients[players[0]].farewell.is_some());
        players.iter().for_each(|&player| clients[player].quit());
        finish(&mut clients, &relay);
    }
    let labels = r#"{game="dice",version="1",platform="load"}"#;
    assert_eq!(metric(&relay, &format!("tickloom_matches_total{labels}")), 2.0);
    assert_eq!(metric(&relay, &format!("tickloom_matches_desynced_total{labels}")), 1.0);
    assert_eq!(metric(&relay, "tickloom_evictions_total"), 1.0);
    assert_eq!(metric(&relay, "tickloom_forwarding_delay_seconds_count"), 6.0);
}

#[test]
fn draining_relay_is_healthy_but_not_ready_and_a_silent_caller_blocks_nobody() {
    let (relay, _) = start(with_metrics);
    let _silent = TcpStream::connect(relay.metrics_addr().unwrap()).unwrap();
    let status = |path| get(&relay, path)[9..12].to_owned();
    assert_eq!(["/healthz", "/readyz", "/other"].map(status), ["200", "200", "404"]);
    relay.drain();
    assert_eq!(["/healthz", "/readyz"].map(status), ["200", "503"]);
}

#[test]
fn callers_that_never_finish_a_request_are_dropped_and_others_are_served() {
    let (relay, _) = start(with_metrics);
    let connect = || TcpStream::connect(relay.metrics_addr().unwrap()).unwrap();
    let mut slow: Vec<_> = (0..16).map(|_| connect()).collect();
    slow.iter_mut().for_each(|stream| stream.write_all(b"GET /healthz HTTP/1.1\r\nx: ").unwrap());
    // A byte at a time keeps the connection busy, so only a deadline for the whole request ends it.
    let start = Instant::now();
    while slow[0].write_all(b"x").is_ok() {
        assert!(start.elapsed() < PATIENCE, "the relay never hung up");
        std::thread::sleep(Duration::from_millis(100));
    }
    assert!(get(&relay, "/healthz").starts_with("HTTP/1.1 200"));
}

#[test]
fn request_with_a_huge_head_is_not_served() {
    let (relay, _) = start(with_metrics);
    let mut stream = TcpStream::connect(relay.metrics_addr().unwrap()).unwrap();
    let request = format!("GET /healthz HTTP/1.1\r\nx: {}\r\n\r\n", "x".repeat(32 * 1024));
    // The relay hangs up with bytes unread, which may reset the connection and lose its answer.
    let mut response = String::new();
    _ = stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut response));
    assert!(response.is_empty() || response.starts_with("HTTP/1.1 431"), "{response}");
}

/// Answers one request with `status`, checks its signature, and returns its id and body.
fn take_post(backend: &TcpListener, status: u16) -> (String, serde_json::Value) {
    let (stream, _) = backend.accept().unwrap();
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let field = |line: String| line.split_once(": ").map(|(a, b)| (a.to_lowercase(), b.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(field).collect();
    let mut body = vec![0; headers["content-length"].parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    let response = format!("HTTP/1.1 {status} X\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
    (&stream).write_all(response.as_bytes()).unwrap();

    let (id, time) = (&headers["webhook-id"], &headers["webhook-timestamp"]);
    let signature = headers["webhook-signature"].strip_prefix("v1,").unwrap();
    let signature = data_encoding::BASE64.decode(signature.as_bytes()).unwrap();
    let signed = [format!("{id}.{time}.").as_bytes(), &body].concat();
    hmac::verify(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), &signed, &signature)
        .unwrap();
    (id.clone(), serde_json::from_slice(&body).unwrap())
}

#[test]
fn webhook_is_signed_and_tried_until_it_is_taken_even_across_a_restart() {
    let (backend, folder) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let url = format!("http://{}/results", backend.local_addr().unwrap());
    let configure = |config: &mut Config| {
        config.operations.webhook = Some(Webhook::new(&url, Key::new(SECRET).unwrap()).unwrap());
        config.folder = Some(folder.path().into());
    };
    let (relay, mut clients) = start(configure);
    fill(&mut clients, &relay, "final", &lasting(2, 10));
    finish(&mut clients, &relay);

    let first = take_post(&backend, 500);
    assert_eq!([&first.1["room"], &first.1["id"]], ["final", &first.0]);
    assert_eq!(take_post(&backend, 302), first);
    drop(relay);
    let (relay, _) = start(configure);
    assert_eq!(take_post(&backend, 204), first);
    drop(relay);
    assert!(files(&folder.path().join("private"), "unsent").is_empty());
}
