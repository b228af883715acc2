//! A game's state, and all that is done with one: copying, hashing, encoding and comparing.
//!
//! Most games need only `#[derive(State)]` and the containers [`NameMap`], [`Column`], [`Static`]
//! and [`Scratch`].

mod arena;
mod cache;
mod column;
mod decoder;
mod diff;
mod encoder;
mod hashing;
mod impls;
mod layout;
mod leaves;
mod names;
mod snapshots;
mod unsaved;
mod value;
pub(crate) mod with_serde;

pub use arena::{Arena, Id};
pub use column::Column;
pub use decoder::{DecodeError, Decoder, decode};
pub(crate) use diff::{ABSENT, diff_values};
pub use diff::{Difference, diff};
pub use encoder::{Encoder, encode};
pub use hashing::{HashAlgorithm, UnknownHashAlgorithm, hash};
pub use leaves::first_nan;
pub(crate) use leaves::for_each_leaf;
pub use names::{Name, NameMap, NameSet};
pub(crate) use snapshots::Snapshots;
pub use snapshots::{OwnSnapshots, Snapshot, SnapshotMethod};
pub use tickloom_derive::State;
pub use unsaved::{Scratch, Static};
pub use value::{Record, Value};
pub use with_serde::Serde;
// For the code that the derive writes. These are not a stable interface.
#[doc(hidden)]
pub use {encoder::Packer, hashing::hash_and_size, layout::Layout, snapshots::FieldVisitor};

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/state.md")]
struct Manual;

/// Data that can be saved, restored, hashed and sent, with the same result on every machine.
///
/// Derive it:
///
/// ```
/// use tickloom::{Column, PlayerId, State};
///
/// #[derive(State)]
/// struct World {
///     gold: Vec<u32>,
///     units: Column<Unit>,
/// }
///
/// #[derive(State)]
/// struct Unit {
///     owner: Option<PlayerId>,
///     position: [f32; 2],
/// }
/// ```
///
/// An impl by hand needs [`copy`](Self::copy), [`encode`](Self::encode) and
/// [`decode`](Self::decode), each of which must cover every field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `State`",
    label = "cannot be saved, hashed and restored",
    note = "add `#[derive(State)]` to a type of your own, or wrap another crate's in `tickloom::state::Serde`",
    note = "data that never changes goes in a `Static`, and working memory in a `Scratch`"
)]
pub trait State: Send + Sync + Sized + 'static {
    /// An equal value that later changes to `self` do not touch.
    fn copy(&self) -> Self;

    /// Makes `self` equal to `source`, reusing its memory where it can.
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        *self = source.copy();
    }

    /// Writes the canonical encoding. Equal values must write equal bytes, however they came about.
    fn encode(&self, out: &mut Encoder<'_>);

    /// Reads what [`encode`](Self::encode) wrote. The bytes may be hostile: this must not panic.
    fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError>;

    /// Reads into a value fresh from the game's `start`, keeping what is not encoded.
    ///
    /// Only a type that holds such a part, like a [`Static`], needs more than the default.
    fn decode_into(&mut self, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
        *self = Self::decode(input)?;
        Ok(())
    }

    /// The value as a tree with names, for diffs and dumps. By default, the encoding's bytes.
    fn describe(&self) -> Value {
        Value::Bytes(encoder::encode_value(self))
    }

    /// About how many bytes this owns beyond `size_of::<Self>()`, for the snapshots' memory budget.
    /// By default, the size of the encoding.
    fn heap_size(&self) -> usize {
        Encoder::run(&mut |_| {}, |out| self.encode(out)).size
    }

    /// How this type is saved for a rollback. One that implements [`OwnSnapshots`] sets this to
    /// [`SnapshotMethod::OWN`].
    const SNAPSHOTS: SnapshotMethod<Self> = SnapshotMethod::COPY;

    // The rest are fast paths between the derive and this crate. Their defaults are always right.

    /// What bulk copying and hashing may assume about this type's memory.
    #[doc(hidden)]
    const LAYOUT: Layout<Self> = Layout::OPAQUE;

    /// Encodes into memory that is known to fit. Called only if `LAYOUT` bounds the size.
    #[doc(hidden)]
    fn pack(&self, out: &mut Packer<'_>) {
        out.decline_if(true);
    }

    /// A copy that is good only as the source of `copy` and `copy_from`, since its columns hold a
    /// version number instead of rows.
    #[doc(hidden)]
    #[inline]
    fn to_snapshot(&mut self) -> Self {
        self.copy()
    }

    /// Like `to_snapshot`, reusing a released snapshot's memory.
    #[doc(hidden)]
    #[inline]
    fn save_snapshot(&mut self, snapshot: &mut Self) {
        snapshot.copy_from(self);
    }

    /// Gives up a snapshot's claims on the histories of its columns.
    #[doc(hidden)]
    #[inline]
    fn release_snapshot(&mut self) {}

    /// Saves or restores this as a field of a struct that is not copied in one piece.
    #[doc(hidden)]
    fn visit_as_field(&mut self, visitor: &mut FieldVisitor<'_>) {
        visitor.visit(self);
    }
}
