//! The public keys that check tokens, as backends and identity providers publish them.

use std::fmt;

use data_encoding::BASE64URL_NOPAD;
use jsonwebtoken::Algorithm::{
    self, ES256, ES384, EdDSA, PS256, PS384, PS512, RS256, RS384, RS512,
};
use jsonwebtoken::DecodingKey;
use rustls::pki_types::{CertificateDer, alg_id};
use rustls::server::ParsedCertificate;
use serde::Deserialize;
use serde_json::Value;
use yasna::BERReader;

use crate::Error;

/// A token that names no key is tried with each, on the thread that shakes hands.
const MAX_KEYS: usize = 32;
const RSA_BITS: std::ops::RangeInclusive<usize> = 2048..=8192;
const SUPPORTED: &str = "a key must be RSA, P-256, P-384 or Ed25519";

/// The public keys of one file, whose private halves sign [tokens](crate::Token).
#[derive(Clone, Debug)]
pub struct PublicKeys(pub(crate) Vec<VerifyingKey>);

/// A key, and the only algorithms that it is used with. So no token can have a public key taken for
/// a shared secret.
#[derive(Clone)]
pub(crate) struct VerifyingKey {
    pub(crate) id: Option<String>,
    pub(crate) algorithms: Vec<Algorithm>,
    pub(crate) key: DecodingKey,
}

impl PublicKeys {
    /// Reads PEM, with public keys or certificates, or JSON, with a JWK or a set of them. A set's keys
    /// that are for encryption, or of another kind than RSA, P-256, P-384 and Ed25519, are left out.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let keys = if text.starts_with('{') { from_json(text) } else { from_pem(text) };
        Err(Error::Config(match keys {
            Ok(keys) if keys.is_empty() => {
                format!("it holds no public key for signatures, as PEM or JWKS; {SUPPORTED}")
            }
            Ok(keys) if keys.len() > MAX_KEYS => format!("it holds over {MAX_KEYS} keys"),
            Ok(keys) => return Ok(Self(keys)),
            Err(why) => why,
        }))
    }
}

impl VerifyingKey {
    fn rsa(modulus: &[u8], exponent: &[u8]) -> Result<Self, String> {
        // Some writers keep a zero in front, as the sign.
        let modulus = &modulus[modulus.iter().take_while(|&&byte| byte == 0).count()..];
        let bits = 8 * modulus.len();
        if !RSA_BITS.contains(&bits) {
            return Err(format!("an RSA key needs 2048 to 8192 bits, and this one has {bits}"));
        }
        let key = DecodingKey::from_rsa_raw_components(modulus, exponent);
        Ok(Self { id: None, algorithms: vec![RS256, RS384, RS512, PS256, PS384, PS512], key })
    }

    /// `point` is as X.509 has it, and uncompressed.
    fn on_curve(algorithm: Algorithm, point: &[u8]) -> Result<Self, String> {
        let key = match (algorithm, point.len()) {
            (ES256, 65) | (ES384, 97) => DecodingKey::from_ec_der(point),
            (EdDSA, 32) => DecodingKey::from_ed_der(point),
            _ => return Err(format!("its key for {algorithm:?} is damaged, or compressed")),
        };
        Ok(Self { id: None, algorithms: vec![algorithm], key })
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.algorithms)?;
        self.id.iter().try_for_each(|id| write!(formatter, " as {id:?}"))
    }
}

fn holds_a_secret() -> String {
    "it holds a private key or a secret, with which the relay could mint tokens; give it the public \
     half, as `openssl pkey -pubout` writes it"
        .into()
}

fn damaged(cause: impl fmt::Display) -> String {
    format!("it is damaged: {cause}")
}

fn from_pem(text: &str) -> Result<Vec<VerifyingKey>, String> {
    let sections = pem::parse_many(text).map_err(damaged)?;
    if sections.len() != text.matches("-----BEGIN ").count() {
        return Err(damaged("a PEM section has no end"));
    }
    let read = |section: &pem::Pem| match section.tag() {
        "PUBLIC KEY" => from_key_info(section.contents()),
        "RSA PUBLIC KEY" => from_pkcs1(section.contents()),
        "CERTIFICATE" => {
            let der = CertificateDer::from(section.contents());
            from_key_info(
                &ParsedCertificate::try_from(&der).map_err(damaged)?.subject_public_key_info(),
            )
        }
        tag if tag.contains("PRIVATE") || tag == "EC PARAMETERS" => Err(holds_a_secret()),
        tag => Err(format!("it holds a {tag:?}, and not a PUBLIC KEY")),
    };
    sections.iter().map(read).collect()
}

/// Reads X.509's `SubjectPublicKeyInfo`.
fn from_key_info(der: &[u8]) -> Result<VerifyingKey, String> {
    let read = |reader: BERReader<'_, '_>| {
        reader.read_sequence(|fields| {
            Ok((fields.next().read_tagged_der()?, fields.next().read_bitvec_bytes()?.0))
        })
    };
    let (kind, key) = yasna::parse_der(der, read).map_err(damaged)?;
    match kind.value() {
        kind if *kind == *alg_id::RSA_ENCRYPTION => from_pkcs1(&key),
        kind if *kind == *alg_id::ECDSA_P256 => VerifyingKey::on_curve(ES256, &key),
        kind if *kind == *alg_id::ECDSA_P384 => VerifyingKey::on_curve(ES384, &key),
        kind if *kind == *alg_id::ED25519 => VerifyingKey::on_curve(EdDSA, &key),
        _ => Err(SUPPORTED.into()),
    }
}

fn from_pkcs1(der: &[u8]) -> Result<VerifyingKey, String> {
    let read = |reader: BERReader<'_, '_>| {
        reader.read_sequence(|it| Ok((it.next().read_tagged_der()?, it.next().read_tagged_der()?)))
    };
    let (modulus, exponent) = yasna::parse_der(der, read).map_err(damaged)?;
    VerifyingKey::rsa(modulus.value(), exponent.value())
}

/// A JSON Web Key of RFC 7517. `jsonwebtoken`'s own type fails on a key that it does not know, and
/// does not show a private one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Jwk {
    kty: String,
    crv: String,
    kid: Option<String>,
    alg: Option<String>,
    r#use: Option<String>,
    n: String,
    e: String,
    x: String,
    y: String,
    d: Option<String>,
}

fn from_json(text: &str) -> Result<Vec<VerifyingKey>, String> {
    let mut json: Value = serde_json::from_str(text).map_err(damaged)?;
    let keys = json.get_mut("keys").map(Value::take).unwrap_or_else(|| vec![json].into());
    let keys: Vec<Jwk> = serde_json::from_value(keys).map_err(damaged)?;
    keys.into_iter().filter_map(|key| from_jwk(key).transpose()).collect()
}

fn from_jwk(jwk: Jwk) -> Result<Option<VerifyingKey>, String> {
    let bytes = |text: &str| {
        let decoded = BASE64URL_NOPAD.decode(text.trim_end_matches('=').as_bytes());
        decoded.map_err(|_| damaged("a key's number is not base64url"))
    };
    let point = || Ok::<_, String>([vec![4], bytes(&jwk.x)?, bytes(&jwk.y)?].concat());
    let mut key = match (&*jwk.kty, &*jwk.crv) {
        _ if jwk.d.is_some() || jwk.kty == "oct" => return Err(holds_a_secret()),
        _ if jwk.r#use.as_ref().is_some_and(|it| it != "sig") => return Ok(None),
        ("RSA", _) => VerifyingKey::rsa(&bytes(&jwk.n)?, &bytes(&jwk.e)?)?,
        ("EC", "P-256") => VerifyingKey::on_curve(ES256, &point()?)?,
        ("EC", "P-384") => VerifyingKey::on_curve(ES384, &point()?)?,
        ("OKP", "Ed25519") => VerifyingKey::on_curve(EdDSA, &bytes(&jwk.x)?)?,
        _ => return Ok(None),
    };
    if let Some(only) = jwk.alg {
        key.algorithms.retain(|&algorithm| only.parse().ok() == Some(algorithm));
    }
    Ok((!key.algorithms.is_empty()).then_some(VerifyingKey { id: jwk.kid, ..key }))
}
