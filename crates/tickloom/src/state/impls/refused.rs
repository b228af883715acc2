//! Makes types that cannot be deterministic fail to compile, each with its own advice.
//!
//! Each gets an impl of `State` that requires a trait which nothing implements. The compiler then
//! reports that trait's message, however deep the type is nested and whatever alias it goes by.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BinaryHeap, HashMap, HashSet};
use std::num::NonZero;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Instant, SystemTime};

use crate::state::{DecodeError, Decoder, Encoder, State};

/// Lets a bound on `()` vouch for the supertraits of `State`, which an `Rc` lacks. The bound cannot
/// be on the refused type itself, since the compiler would then prefer the message of `State`.
pub trait Names<T: ?Sized> {
    type Type: ?Sized;
}

impl<T: ?Sized> Names<T> for () {
    type Type = T;
}

macro_rules! refuse {
    ($marker:ident, $message:literal, $why:literal, $([$($generics:tt)*] $type:ty),+) => {
        #[diagnostic::on_unimplemented(message = $message, label = $why)]
        pub trait $marker<Refused: ?Sized>: Names<Refused, Type = Refused, Type: Sized + Send + Sync> {}

        $(
            // Without `for<'never>`, a bound that cannot hold is an error here and not at the use.
            #[doc(hidden)]
            impl<$($generics)*> State for $type
            where
                for<'never> (): $marker<Self>,
                Self: 'static,
            {
                fn copy(&self) -> Self {
                    unreachable!()
                }

                fn encode(&self, _: &mut Encoder<'_>) {
                    unreachable!()
                }

                fn decode(_: &mut Decoder<'_>) -> Result<Self, DecodeError> {
                    unreachable!()
                }
            }
        )+
    };
}

refuse!(
    UseBTreeMap,
    "a `HashMap` cannot be part of a state: use `BTreeMap`",
    "iterates in a different order in every process",
    [K, V, S] HashMap<K, V, S>
);
refuse!(
    UseBTreeSet,
    "a `HashSet` cannot be part of a state: use `BTreeSet`",
    "iterates in a different order in every process",
    [K, S] HashSet<K, S>
);
refuse!(
    UseOrderedQueue,
    "a `BinaryHeap` cannot be part of a state: use `BTreeSet` or a sorted `Vec`",
    "the order of equal items depends on the heap's history",
    [T] BinaryHeap<T>
);
refuse!(
    UseU32,
    "`usize` cannot be part of a state: use `u32` or `u64`",
    "has 32 bits in browsers and 64 elsewhere",
    [] usize,
    [] NonZero<usize>
);
refuse!(
    UseI32,
    "`isize` cannot be part of a state: use `i32` or `i64`",
    "has 32 bits in browsers and 64 elsewhere",
    [] isize,
    [] NonZero<isize>
);
refuse!(
    UseTick,
    "`{Refused}` cannot be part of a state: use `Tick`, from `step.tick()`",
    "every machine's clock reads differently",
    [] Instant,
    [] SystemTime
);
refuse!(
    UseOwnedValue,
    "`{Refused}` cannot be part of a state: use a `NameMap` and its `Name`, or `Static` for data that never changes",
    "a snapshot cannot keep track of what is shared",
    [T: ?Sized] Rc<T>,
    [T: ?Sized] Arc<T>
);
refuse!(
    UsePlainField,
    "`{Refused}` cannot be part of a state: use the plain value, or `Scratch` for a cache",
    "can change outside `step`, where snapshots do not see it",
    [T: ?Sized] Cell<T>,
    [T: ?Sized] RefCell<T>,
    [T] OnceCell<T>,
    [T: ?Sized] Mutex<T>,
    [T: ?Sized] RwLock<T>
);
refuse!(
    UseId,
    "the pointer `{Refused}` cannot be part of a state: use an index, or a `NameMap` and its `Name`",
    "an address means nothing on another machine",
    [T: ?Sized] *const T,
    [T: ?Sized] *mut T,
    [T: ?Sized] NonNull<T>
);
refuse!(
    UseOwnedData,
    "the reference `{Refused}` cannot be part of a state: use an owned value, an enum, or `Static`",
    "an address means nothing on another machine",
    [T: ?Sized] &'static T
);
