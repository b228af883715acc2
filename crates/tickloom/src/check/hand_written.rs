//! Finds the field that a hand-written `State` impl forgot.

use std::fmt;

use serde::Serialize;
use serde::de::{DeserializeOwned, Visitor};

use crate::state::with_serde::read::{Reader, Source};
use crate::state::with_serde::write::to_value;
use crate::state::{self, DecodeError, Decoder, Difference, Value, diff_values};
use crate::{Rng, State, Tick};

const ROUNDS: u64 = 200;
/// How often a random value may be rejected, by a `Deserialize` that validates, before giving up.
const MAX_TRIES: usize = 1_000;
/// From this depth on, most random containers are empty, so that recursive types end.
const SHALLOW: u32 = 6;
const MAX_DEPTH: u32 = 32;

/// Checks that a hand-written [`State`] impl loses no field in copying, encoding or hashing.
///
/// It fills `S` with random values and compares it field by field through serde, whose derive is a
/// second, independent list of the fields. Mark those that are left out on purpose `#[serde(skip)]`.
///
/// ```
/// # #[derive(tickloom::State, serde::Serialize, serde::Deserialize)]
/// # struct Tower { health: u32 }
/// tickloom::check::state_impl::<Tower>().unwrap();
/// ```
pub fn state_impl<S: State + Serialize + DeserializeOwned>() -> Result<(), StateImplFault> {
    check_all(|rng| {
        let mut attempt = || S::deserialize(Reader(&mut Random { rng, depth: 0 }));
        (1..MAX_TRIES).fold(attempt(), |result, _| result.or_else(|_| attempt())).map_err(|error| {
            StateImplFault::new(format_args!(
                "found no random value that the type accepts ({error}); use `state_impl_with`"
            ))
        })
    })
}

/// Like [`state_impl`], with values from `make`, for a type whose fields depend on each other.
pub fn state_impl_with<S: State + Serialize>(
    mut make: impl FnMut(&mut Rng) -> S,
) -> Result<(), StateImplFault> {
    check_all(|rng| Ok(make(rng)))
}

/// What is wrong with a hand-written [`State`] impl. Its `Debug` is its `Display`, for `unwrap`.
#[derive(Clone, thiserror::Error)]
#[error("{message}")]
pub struct StateImplFault {
    message: String,
    fields: Vec<Difference>,
}

impl StateImplFault {
    fn new(message: impl fmt::Display) -> Self {
        Self { message: message.to_string(), fields: Vec::new() }
    }

    /// The fields that were lost, with the original on the left. Empty if the fault is another.
    pub fn fields(&self) -> &[Difference] {
        &self.fields
    }
}

impl fmt::Debug for StateImplFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

type Checked<T = ()> = Result<T, StateImplFault>;

fn check_all<S: State + Serialize>(mut make: impl FnMut(&mut Rng) -> Checked<S>) -> Checked {
    (0..ROUNDS).try_for_each(|seed| {
        let rng = &mut Rng::new(seed);
        let original = make(rng)?;
        compare("`copy`", &original, &original.copy())?;

        let mut target = make(rng)?;
        target.copy_from(&original);
        compare("`copy_from`", &original, &target)?;

        let mut target = make(rng)?;
        state::decode(&state::encode(Tick::ZERO, &original), &mut target).map_err(|error| {
            StateImplFault::new(format_args!("`decode` refuses what `encode` wrote: {error}"))
        })?;
        compare("`encode` or `decode`", &original, &target)
    })
}

fn compare<S: State + Serialize>(method: &str, original: &S, result: &S) -> Checked {
    let fields = diff_values(&fields_of(original)?, &fields_of(result)?);
    if let Some(first) = fields.first() {
        let (path, was, is) = (first.path(), first.left(), first.right());
        let message = format!("{method} loses `{path}`: it was {was} and became {is}");
        return Err(StateImplFault { message, fields });
    }
    if state::hash(Tick::ZERO, original) != state::hash(Tick::ZERO, result) {
        return Err(StateImplFault::new(format_args!(
            "after {method} the fields are equal and the hashes are not: `encode` writes something \
             else too, such as an address, a capacity or a hash container's order"
        )));
    }
    Ok(())
}

fn fields_of(state: &impl Serialize) -> Checked<Value> {
    to_value(state).map_err(|error| StateImplFault::new(format_args!("serializing fails: {error}")))
}

/// Answers each of serde's requests with a random value.
struct Random<'a> {
    rng: &'a mut Rng,
    depth: u32,
}

impl Source for Random<'_> {
    fn scalar<T: State>(&mut self) -> Result<T, DecodeError> {
        // Small numbers half of the time: they pass more validation, and make a `bool` or a `char`.
        loop {
            let mut bytes = [0; 16];
            match self.rng.below(4) {
                0 => bytes[0] = self.rng.below(2) as u8,
                1 => bytes[0] = self.rng.below(128) as u8,
                _ => bytes.fill_with(|| self.rng.next_u32() as u8),
            }
            if let Ok(value) = T::decode(&mut Decoder::trusting(&bytes)) {
                return Ok(value);
            }
        }
    }

    fn text<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, DecodeError> {
        let letters = (0..self.rng.below(6)).map(|_| char::from(b'a' + self.rng.below(26) as u8));
        visitor.visit_string(letters.collect())
    }

    fn length(&mut self) -> Result<usize, DecodeError> {
        Ok(if self.depth < SHALLOW {
            self.rng.below(4) as usize
        } else {
            usize::from(self.rng.chance(0.3))
        })
    }

    fn tag(&mut self, count: usize) -> Result<u32, DecodeError> {
        Ok(self.rng.below(count.max(1) as u32))
    }

    fn nested<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        if self.depth == MAX_DEPTH {
            return Err(DecodeError::new("it nests without end"));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
