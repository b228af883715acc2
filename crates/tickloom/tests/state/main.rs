//! States as a game sees them: deriving, encoding, decoding and comparing.

// The derive must work in games that say this.
#![forbid(unsafe_code)]

mod arena;
mod decoding;
mod deriving;
mod differences;
mod encoding;
mod hand_written;
mod names;
mod own_snapshots;
mod with_serde;

use tickloom::state::{DecodeError, decode, diff, encode};
use tickloom::{State, Tick};

/// The encoding without its tick.
fn bytes_of<S: State>(state: &S) -> Vec<u8> {
    encode(Tick::ZERO, state).split_off(4)
}

fn from_bytes<S: State>(bytes: &[u8], mut state: S) -> Result<S, DecodeError> {
    decode(&[&[0; 4], bytes].concat(), &mut state).map(|_| state)
}

fn differences<S: State>(left: &S, right: &S) -> Vec<String> {
    diff(left, right).iter().map(ToString::to_string).collect()
}

/// Checks every way to make `value` again, starting from `other`, by the type's own equality.
#[track_caller]
fn assert_survives<S: State + PartialEq + std::fmt::Debug>(value: S, other: S) {
    assert_eq!(value.copy(), value);
    assert_eq!(from_bytes(&bytes_of(&value), other.copy()).unwrap(), value);
    assert_eq!(diff(&value, &other).is_empty(), value == other);
    for (source, target) in [(&value, &other), (&other, &value)] {
        let mut target = target.copy();
        target.copy_from(source);
        assert_eq!(&target, source);
    }
}
