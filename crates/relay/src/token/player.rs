//! What a token says about its bearer: its account, its name, and its rights in a lobby.

use data_encoding::BASE64;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tickloom_protocol::wire::Party;
use tickloom_protocol::{Locks, Pass, limits};

/// A backend may put claims of its own beside ours. So `name` may be anything, and the rest have a
/// prefix that keeps them apart from those.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PlayerClaims {
    #[serde(skip_serializing_if = "Value::is_null")]
    pub(super) sub: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub(super) name: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    lobby_loadout: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lobby_locks: Option<Vec<String>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) lobby_owner: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PartyClaim {
    pub(super) code: String,
    pub(super) size: u8,
}

impl From<PartyClaim> for Party {
    fn from(PartyClaim { code, size }: PartyClaim) -> Self {
        Self { code, size }
    }
}

impl PlayerClaims {
    pub(super) fn set_loadout(&mut self, loadout: &[u8]) {
        self.lobby_loadout = Some(BASE64.encode(loadout));
    }

    pub(super) fn set_locks(&mut self, locks: Locks) {
        self.lobby_locks = Some(names_of(locks));
    }

    /// `fixed` is what the token's other claims have fixed.
    pub(super) fn into_pass(self, mut fixed: Locks) -> Result<Pass, String> {
        let subject = match self.sub {
            Value::String(subject) => Some(subject).filter(|it| !it.is_empty()),
            Value::Number(id) => Some(id.to_string()),
            _ => None,
        };
        if subject.as_ref().is_some_and(|it| it.len() > limits::SUBJECT_BYTES) {
            return Err(format!("`sub` has at most {} bytes", limits::SUBJECT_BYTES));
        }
        let loadout =
            self.lobby_loadout.map(|it| super::terms::bytes("lobby_loadout", &it)).transpose()?;
        if loadout.as_ref().is_some_and(|it| it.len() > limits::LOADOUT_BYTES) {
            return Err(format!("`lobby_loadout` has at most {} bytes", limits::LOADOUT_BYTES));
        }
        if loadout.is_some() {
            fixed |= Locks::LOADOUT;
        }
        let locks = self
            .lobby_locks
            .map_or(Ok(fixed), |names| names.iter().map(|it| lock(it)).collect())?;
        let name = self.name.as_str().map(String::from);
        Ok(Pass { seats: None, subject, name, loadout, locks, is_owner: self.lobby_owner })
    }
}

fn names_of(locks: Locks) -> Vec<String> {
    locks.iter_names().map(|(name, _)| name.to_lowercase()).collect()
}

fn lock(name: &str) -> Result<Locks, String> {
    let unknown =
        || format!("`lobby_locks` has {name:?}, which is none of {:?}", names_of(Locks::all()));
    Locks::from_name(&name.to_uppercase()).ok_or_else(unknown)
}
