//! The envelope of a JSON Web Token: its signature, and nothing that it claims.

use data_encoding::BASE64URL_NOPAD;
use jsonwebtoken::Algorithm::{HS256, HS384, HS512};
use jsonwebtoken::{DecodingKey, EncodingKey, Header, crypto};
use serde::{Deserialize, Serialize};

use crate::Key;
use crate::config::VerifyingKey;

/// All that is read of a header. A key that a token brings along counts for nothing.
#[derive(Deserialize)]
struct Signer {
    alg: String,
    kid: Option<String>,
}

pub(super) fn seal(claims: &impl Serialize, key: &Key) -> String {
    jsonwebtoken::encode(&Header::new(HS256), claims, &EncodingKey::from_secret(&key.0))
        .expect("claims are plain data, and any bytes are a key for HS256")
}

pub(super) fn shared_secret(key: &Key) -> VerifyingKey {
    let key = DecodingKey::from_secret(&key.0);
    VerifyingKey { id: None, algorithms: vec![HS256, HS384, HS512], key }
}

/// The claims as JSON, if one of the keys has signed them, or else why not. The caller checks them
/// all, the times too, so that it can say which is wrong.
pub(super) fn open(token: &str, keys: &[VerifyingKey]) -> Result<Vec<u8>, String> {
    let no_token = || "that is not a JSON Web Token".to_owned();
    let decode = |part: &str| BASE64URL_NOPAD.decode(part.as_bytes()).map_err(|_| no_token());
    let (signed, signature) = token.trim().rsplit_once('.').ok_or_else(no_token)?;
    let (header, claims) = signed.split_once('.').ok_or_else(no_token)?;
    let Signer { alg, kid } = serde_json::from_slice(&decode(header)?).map_err(|_| no_token())?;

    let no_key = || format!("the token is signed with {alg:?}, and this relay has no key for that");
    let algorithm = alg.parse().map_err(|_| no_key())?;
    let mut keys: Vec<_> = keys.iter().filter(|key| key.algorithms.contains(&algorithm)).collect();
    if keys.is_empty() {
        return Err(no_key());
    }
    keys.retain(|key| key.id.is_none() || kid.is_none() || key.id == kid);
    let has_signed = |key: &&VerifyingKey| {
        crypto::verify(signature, signed.as_bytes(), &key.key, algorithm).unwrap_or(false)
    };
    match kid {
        _ if keys.iter().any(has_signed) => decode(claims),
        Some(id) if keys.is_empty() => Err(format!("this relay has no key whose `kid` is {id:?}")),
        _ => Err("the token is not signed with this relay's key".into()),
    }
}

#[cfg(test)]
mod tests {
    use data_encoding::BASE64URL_NOPAD as BASE64;

    use super::*;

    #[test]
    fn example_of_rfc_7515_opens() {
        let key = "AyM1SysPpbyDfgZld3umj1qzKObwVMkoqQ-EstJQLr_T-1qS0gZH75aKtMN3Yj0iPS4hcgUuTwjAzZr1Z9CAow";
        let keys = [Key::generate(), Key::new(BASE64.decode(key.as_bytes()).unwrap()).unwrap()];
        let keys = keys.map(|key| shared_secret(&key));
        let token = "eyJ0eXAiOiJKV1QiLA0KICJhbGciOiJIUzI1NiJ9.\
            eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQogImh0dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ.\
            dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
        assert!(open(token, &keys).unwrap().starts_with(br#"{"iss":"joe""#));
        assert!(open(token, &keys[..1]).is_err());
    }

    #[test]
    fn token_that_claims_to_need_no_signature_stays_shut() {
        let token = format!("{}.{}.", BASE64.encode(br#"{"alg":"none"}"#), BASE64.encode(b"{}"));
        assert!(open(&token, &[shared_secret(&Key::generate())]).is_err());
    }
}
