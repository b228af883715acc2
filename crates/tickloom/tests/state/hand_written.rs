//! The check for hand-written impls, against impls with one mistake each.

use serde::{Deserialize, Serialize};
use tickloom::State;
use tickloom::check::{state_impl, state_impl_with};
use tickloom::state::{DecodeError, Decoder, Encoder};

const NONE: u8 = 0;
const IN_COPY: u8 = 1;
const IN_COPY_FROM: u8 = 2;
const IN_ENCODING: u8 = 3;
const IN_DECODE: u8 = 4;
const CAPACITY: u8 = 5;

#[derive(Serialize, Deserialize)]
struct Tower<const MISTAKE: u8> {
    name: String,
    capture_timer: Option<u16>,
    flagged: bool,
}

impl<const MISTAKE: u8> State for Tower<MISTAKE> {
    fn copy(&self) -> Self {
        let capture_timer = self.capture_timer.filter(|_| MISTAKE != IN_COPY);
        Self { name: self.name.clone(), capture_timer, flagged: self.flagged }
    }

    fn copy_from(&mut self, source: &Self) {
        self.name.copy_from(&source.name);
        self.capture_timer = source.capture_timer;
        if MISTAKE != IN_COPY_FROM {
            self.flagged = source.flagged;
        }
    }

    fn encode(&self, out: &mut Encoder<'_>) {
        self.name.encode(out);
        self.capture_timer.encode(out);
        match MISTAKE {
            IN_ENCODING => {}
            CAPACITY => (self.flagged, self.name.capacity() as u32).encode(out),
            _ => self.flagged.encode(out),
        }
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> {
        let (name, capture_timer) = State::decode(input)?;
        let flagged = match MISTAKE {
            IN_ENCODING | IN_DECODE => false,
            CAPACITY => <(bool, u32)>::decode(input)?.0,
            _ => bool::decode(input)?,
        };
        Ok(Self { name, capture_timer, flagged })
    }
}

fn fault<const MISTAKE: u8>() -> String {
    state_impl::<Tower<MISTAKE>>().unwrap_err().to_string()
}

#[test]
fn each_mistake_is_named() {
    state_impl::<Tower<NONE>>().unwrap();
    assert!(fault::<IN_COPY>().starts_with("`copy` loses `capture_timer`: it was Some("));
    assert!(fault::<IN_COPY_FROM>().starts_with("`copy_from` loses `flagged`"));
    assert!(fault::<IN_ENCODING>().starts_with("`encode` or `decode` loses `flagged`"));
    assert!(fault::<IN_DECODE>().starts_with("`decode` refuses what `encode` wrote"));
    assert!(fault::<CAPACITY>().contains("the hashes are not"));
}

#[test]
fn a_mistake_deep_in_a_recursive_state_is_named_by_path() {
    #[derive(State, Serialize, Deserialize)]
    struct Region<const MISTAKE: u8> {
        height: f32,
        parts: Vec<Region<MISTAKE>>,
        tower: Tower<MISTAKE>,
    }
    state_impl::<Region<NONE>>().unwrap();
    let fault = state_impl::<Region<IN_COPY>>().unwrap_err();
    assert!(fault.fields()[0].path().ends_with("tower.capture_timer"), "{fault}");
}

#[test]
fn values_can_come_from_a_function() {
    let make =
        |_: &mut _| Tower::<IN_COPY> { name: "a".into(), capture_timer: Some(3), flagged: true };
    let fault = state_impl_with(make).unwrap_err();
    assert_eq!(
        format!("{fault:?}"),
        "`copy` loses `capture_timer`: it was Some(3) and became None"
    );
}
