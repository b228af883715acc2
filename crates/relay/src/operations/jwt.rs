//! The envelope of a JSON Web Token, with HS256 as the only algorithm.

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::Serialize;
use serde_json::Value;

use crate::Key;

pub(super) fn seal(claims: &impl Serialize, key: &Key) -> String {
    jsonwebtoken::encode(&Header::new(Algorithm::HS256), claims, &EncodingKey::from_secret(&key.0))
        .expect("claims are plain data, and any bytes are a key for HS256")
}

/// The claims, if one of the keys has signed them. The caller checks them all, the times too, so
/// that it can say which is wrong.
pub(super) fn open(token: &str, keys: &[Key]) -> Option<Value> {
    let mut signature_only = Validation::new(Algorithm::HS256);
    signature_only.required_spec_claims.clear();
    (signature_only.validate_exp, signature_only.validate_aud) = (false, false);
    keys.iter().find_map(|key| {
        let key = DecodingKey::from_secret(&key.0);
        jsonwebtoken::decode(token.trim(), &key, &signature_only).ok().map(|token| token.claims)
    })
}

#[cfg(test)]
mod tests {
    use data_encoding::BASE64URL_NOPAD as BASE64;

    use super::*;

    #[test]
    fn example_of_rfc_7515_opens() {
        let key = "AyM1SysPpbyDfgZld3umj1qzKObwVMkoqQ-EstJQLr_T-1qS0gZH75aKtMN3Yj0iPS4hcgUuTwjAzZr1Z9CAow";
        let keys = [Key::generate(), Key::new(BASE64.decode(key.as_bytes()).unwrap()).unwrap()];
        let token = "eyJ0eXAiOiJKV1QiLA0KICJhbGciOiJIUzI1NiJ9.\
            eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQogImh0dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ.\
            dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
        assert_eq!(open(token, &keys).unwrap()["iss"], "joe");
        assert_eq!(open(token, &keys[..1]), None);
    }

    #[test]
    fn token_that_claims_to_need_no_signature_stays_shut() {
        let token = format!("{}.{}.", BASE64.encode(br#"{"alg":"none"}"#), BASE64.encode(b"{}"));
        assert_eq!(open(&token, &[Key::generate()]), None);
    }
}
