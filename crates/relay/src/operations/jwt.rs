//! The envelope of a JSON Web Token, with HS256 as the only algorithm.

use data_encoding::BASE64URL_NOPAD as BASE64;
use ring::hmac;

use crate::Key;

const HEADER: &str = r#"{"alg":"HS256","typ":"JWT"}"#;

impl Key {
    pub(super) fn hmac(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, &self.0)
    }
}

pub(super) fn seal(claims: &[u8], key: &Key) -> String {
    let signed = format!("{}.{}", BASE64.encode(HEADER.as_bytes()), BASE64.encode(claims));
    format!("{signed}.{}", BASE64.encode(hmac::sign(&key.hmac(), signed.as_bytes()).as_ref()))
}

/// The claims, if one of the keys has signed them. Nothing is parsed before that is known, so the
/// token has no say in how it is checked.
pub(super) fn open(token: &str, keys: &[Key]) -> Option<Vec<u8>> {
    let decode = |part: &str| BASE64.decode(part.trim_end_matches('=').as_bytes()).ok();
    let (signed, signature) = token.trim().rsplit_once('.')?;
    let signature = decode(signature)?;
    keys.iter().find(|key| hmac::verify(&key.hmac(), signed.as_bytes(), &signature).is_ok())?;

    let (header, claims) = signed.split_once('.')?;
    let header: serde_json::Value = serde_json::from_slice(&decode(header)?).ok()?;
    (header["alg"] == "HS256" && header["crit"].is_null()).then(|| decode(claims))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn example_of_rfc_7515_opens() {
        let key = "AyM1SysPpbyDfgZld3umj1qzKObwVMkoqQ-EstJQLr_T-1qS0gZH75aKtMN3Yj0iPS4hcgUuTwjAzZr1Z9CAow";
        let keys = [Key::generate(), Key::new(BASE64.decode(key.as_bytes()).unwrap()).unwrap()];
        let token = "eyJ0eXAiOiJKV1QiLA0KICJhbGciOiJIUzI1NiJ9.\
            eyJpc3MiOiJqb2UiLA0KICJleHAiOjEzMDA4MTkzODAsDQogImh0dHA6Ly9leGFtcGxlLmNvbS9pc19yb290Ijp0cnVlfQ.\
            dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
        assert!(open(token, &keys).unwrap().starts_with(br#"{"iss":"joe","#));
        assert_eq!(open(token, &keys[..1]), None);
    }

    #[test]
    fn token_that_claims_to_need_no_signature_stays_shut() {
        let token = format!("{}.{}.", BASE64.encode(br#"{"alg":"none"}"#), BASE64.encode(b"{}"));
        assert_eq!(open(&token, &[Key::generate()]), None);
    }
}
