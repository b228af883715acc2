//! Tokens as other people's libraries make them, and the keys that check them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use data_encoding::BASE64URL_NOPAD;
use ring::signature::{Ed25519KeyPair, KeyPair};
use ring::{hmac, rand};
use serde_json::{Value, json};
use tickloom_load::{Client, ClientSet};
use tickloom_protocol::wire::Farewell;
use tickloom_relay::{Config, Key, PublicKeys, Relay};

use crate::support::*;

const SECRET: &str = "0123456789abcdef0123456789abcdef";

fn jwt(header: Value, extra: Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let mut claims = json!({ "exp": 9e9, "room": "final" });
    claims.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    let signed = [header, claims].map(|it| BASE64URL_NOPAD.encode(it.to_string().as_bytes()));
    let signed = signed.join(".");
    format!("{signed}.{}", BASE64URL_NOPAD.encode(&sign(signed.as_bytes())))
}

fn by_secret(name: &str, algorithm: hmac::Algorithm, secret: &[u8], claims: Value) -> String {
    let key = hmac::Key::new(algorithm, secret);
    jwt(json!({ "alg": name }), claims, |signed| hmac::sign(&key, signed).as_ref().into())
}

fn claiming(claims: Value) -> String {
    by_secret("HS256", hmac::HMAC_SHA256, SECRET.as_bytes(), claims)
}

fn with_secret(config: &mut Config) {
    config.operations.token_keys = vec![Key::new(SECRET).unwrap()];
}

/// What the relay says to a token's bearer: "in", or its refusal.
fn answer(clients: &mut ClientSet, relay: &Relay, token: String) -> String {
    let mut client = Client::new(Some("final"), &endless(64));
    client.hello.token = Some(token);
    refusal(clients, relay, client);
    match &clients.iter().last().unwrap().farewell {
        Some(Farewell::Refused { refusal }) => refusal.to_string(),
        _ => "in".into(),
    }
}

#[track_caller]
fn assert_answers<const N: usize>(relay: &Relay, cases: [(String, &str); N]) {
    let mut clients = ClientSet::new(&relay.url(), Duration::ZERO).unwrap();
    for (token, expected) in cases {
        let answer = answer(&mut clients, relay, token);
        let fits = if expected == "in" { answer == "in" } else { answer.contains(expected) };
        assert!(fits, "expected {expected:?}, got {answer:?}");
    }
}

#[test]
fn whole_hmac_family_is_taken_and_another_algorithm_is_named() {
    let token = |name, algorithm| by_secret(name, algorithm, SECRET.as_bytes(), json!({}));
    assert_answers(
        &start(with_secret).0,
        [
            (token("HS384", hmac::HMAC_SHA384), "in"),
            (token("HS512", hmac::HMAC_SHA512), "in"),
            (token("HS512", hmac::HMAC_SHA256), "token forged"),
            (token("RS256", hmac::HMAC_SHA256), "signed with \"RS256\", and this relay has no key"),
        ],
    );
}

#[test]
fn time_in_smaller_units_than_seconds_means_the_same() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let (relay, yesterday, tomorrow) = (start(with_secret).0, now - 86_400, now + 86_400);
    for units in [1, 1_000, 1_000_000, 1_000_000_000] {
        assert_answers(
            &relay,
            [
                (claiming(json!({ "exp": yesterday * units })), "token expired"),
                (claiming(json!({ "exp": tomorrow * units, "nbf": yesterday * units })), "in"),
                (claiming(json!({ "nbf": tomorrow * units })), "not valid yet"),
            ],
        );
    }
    let ways_to_say_never = [253_402_300_799, 999_999_999_999, 1 << 53, i64::MAX];
    assert_answers(&relay, ways_to_say_never.map(|exp| (claiming(json!({ "exp": exp })), "in")));
}

#[test]
fn audience_and_issuer_count_only_where_they_are_required() {
    assert_answers(&start(with_secret).0, [(claiming(json!({ "aud": "shop", "iss": 7 })), "in")]);
    let (relay, _) = start(|config| {
        with_secret(config);
        config.operations.token_audience = Some("relay".into());
        config.operations.token_issuer = Some("studio".into());
    });
    assert_answers(
        &relay,
        [
            (json!({ "aud": "relay", "iss": "studio" }), "in"),
            (json!({ "aud": ["shop", "relay"], "iss": "studio" }), "in"),
            (json!({ "aud": "shop", "iss": "studio" }), "`aud` must be \"relay\""),
            (json!({ "aud": [], "iss": "studio" }), "`aud` must be"),
            (json!({ "iss": "studio" }), "`aud` must be"),
            (json!({ "aud": "relay", "iss": "Studio" }), "`iss` must be \"studio\""),
            (json!({ "aud": "relay" }), "`iss` must be"),
        ]
        .map(|(claims, expected)| (claiming(claims), expected)),
    );
}

#[test]
fn claim_that_cannot_be_read_is_named() {
    let setup = |seed, team| json!({ "setup": { "seed": seed, "seats": [{ "team": team }] } });
    assert_answers(
        &start(with_secret).0,
        [
            (json!({ "role": null }), "`role`: invalid type: null, expected a string"),
            (json!({ "version": "1" }), "`version`: invalid type: string \"1\", expected a whole"),
            (setup(-1, 0), "`setup.seed`: "),
            (setup(1, 256), "`setup.seats[0].team`: "),
            (json!({ "exp": "soon" }), "`exp`: "),
            (json!({ "seats": [64] }), "`seats` are numbered"),
            (json!({ "rules": { "forfeit": 1 } }), "`rules.forfeit`: "),
            (json!({ "lobby_owner": "yes" }), "`lobby_owner`: "),
        ]
        .map(|(claims, expected)| (claiming(claims), expected)),
    );
}

struct Signer(Ed25519KeyPair);

impl Signer {
    fn new() -> Self {
        let stored = Ed25519KeyPair::generate_pkcs8(&rand::SystemRandom::new()).unwrap();
        Self(Ed25519KeyPair::from_pkcs8(stored.as_ref()).unwrap())
    }

    fn jwk(&self, id: &str) -> Value {
        let x = BASE64URL_NOPAD.encode(self.0.public_key().as_ref());
        json!({ "kty": "OKP", "crv": "Ed25519", "x": x, "kid": id })
    }

    fn token(&self, id: Option<&str>) -> String {
        let header = json!({ "alg": "EdDSA", "kid": id, "jwk": self.jwk("own") });
        jwt(header, json!({}), |signed| self.0.sign(signed).as_ref().into())
    }
}

fn trusting(keys: Value) -> impl Fn(&mut Config) {
    let keys = PublicKeys::parse(&json!({ "keys": keys }).to_string()).unwrap();
    move |config| config.operations.public_keys = vec![keys.clone()]
}

#[test]
fn public_key_verifies_its_own_tokens_and_is_never_taken_for_a_secret() {
    let [first, second, stranger] = [(); 3].map(|()| Signer::new());
    let for_encryption = json!({ "kty": "RSA", "use": "enc", "n": "AQ", "e": "AQAB" });
    let keys = json!([{ "kty": "new" }, for_encryption, first.jwk("1"), second.jwk("2")]);
    let public_bytes = first.0.public_key().as_ref();
    assert_answers(
        &start(trusting(keys)).0,
        [
            (second.token(Some("2")), "in"),
            (second.token(None), "in"),
            (second.token(Some("1")), "token forged"),
            (second.token(Some("3")), "no key whose `kid` is \"3\""),
            (stranger.token(None), "token forged"),
            (by_secret("HS256", hmac::HMAC_SHA256, public_bytes, json!({})), "token forged"),
            (jwt(json!({ "alg": "none" }), json!({}), |_| Vec::new()), "token forged"),
        ],
    );
}

#[test]
fn file_with_no_usable_public_key_says_why() {
    let pair = rcgen::generate_simple_self_signed(["backend".to_owned()]).unwrap();
    let public = pair.signing_key.public_key_pem();
    assert!(PublicKeys::parse(&format!("\u{feff}{public}# and\n{}", pair.cert.pem())).is_ok());
    let mut private = Signer::new().jwk("1");
    private["d"] = "AQ".into();
    for (text, cause) in [
        (pair.signing_key.serialize_pem(), "private key"),
        (private.to_string(), "private key"),
        (json!({ "keys": [{ "kty": "oct", "k": "AQ" }] }).to_string(), "or a secret"),
        (json!({ "kty": "RSA", "n": "AQ", "e": "AQAB" }).to_string(), "2048 to 8192 bits"),
        (json!({ "keys": vec![Signer::new().jwk("1"); 33] }).to_string(), "over 32 keys"),
        (format!("{public}{}", &public[..60]), "damaged"),
        ("{\"keys\": [".into(), "damaged"),
        (SECRET.into(), "no public key"),
    ] {
        let message = PublicKeys::parse(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn reload_changes_the_keys_under_a_match_and_never_opens_the_relay() {
    let (signer, mut next) = (Signer::new(), Config::default());
    let (relay, mut clients) = start(with_secret);
    for _ in 0..2 {
        let mut client = Client::new(None, &endless(2));
        client.hello.token = Some(claiming(json!({ "room": "running" })));
        clients.add(&relay.url(), client).unwrap();
    }
    exchange(&mut clients, &[0, 1]);

    assert!(relay.reload(&next).unwrap_err().to_string().contains("restart"));
    assert_answers(&relay, [(signer.token(None), "token forged"), (claiming(json!({})), "in")]);
    trusting(json!([signer.jwk("1")]))(&mut next);
    relay.reload(&next).unwrap();
    assert_answers(&relay, [(signer.token(None), "in"), (claiming(json!({})), "token forged")]);
    clients.disconnect(0);
    exchange(&mut clients, &[0, 1]);
}
