//! One snapshot, and the ways in which a type can have it taken.

use std::any::Any;
use std::{fmt, slice};

use crate::State;

/// A state that takes its own snapshots, of a type other than itself.
///
/// That pays where a copy is dear and less will do, or where the state can keep a journal of its
/// changes. Turn it on with [`State::SNAPSHOTS`]. It is used for a game's whole state, and for the
/// fields of its derived structs and tuples, at any depth. Inside an enum, an `Option`, a `Box` or
/// a container, the value is [copied](State::copy) as any other.
///
/// ```
/// use tickloom::State;
/// use tickloom::state::{DecodeError, Decoder, Encoder, OwnSnapshots, Snapshot, SnapshotMethod};
///
/// /// The squares follow from their number, so that is all that a snapshot needs.
/// struct Squares(Vec<u32>);
///
/// impl OwnSnapshots for Squares {
///     type Snapshot = u32;
///
///     fn save(&mut self, count: &mut u32) {
///         *count = self.0.len() as u32;
///     }
///
///     fn restore(&mut self, &count: &u32) {
///         self.0.truncate(count as usize);
///         self.0.extend((self.0.len() as u32..count).map(|number| number * number));
///     }
///
///     fn heap_size_of(_: &u32) -> usize {
///         0
///     }
/// }
///
/// impl State for Squares {
///     const SNAPSHOTS: SnapshotMethod<Self> = SnapshotMethod::OWN;
///     // `copy`, `encode` and `decode` are as always.
/// #   fn copy(&self) -> Self { Self(self.0.clone()) }
/// #   fn encode(&self, out: &mut Encoder<'_>) { self.0.encode(out) }
/// #   fn decode(input: &mut Decoder<'_>) -> Result<Self, DecodeError> { Vec::decode(input).map(Self) }
/// }
///
/// let (mut squares, mut snapshot) = (Squares(vec![0, 1, 4]), Snapshot::new());
/// snapshot.save(&mut squares);
/// squares.0.pop();
/// snapshot.restore(&mut squares);
/// assert_eq!(squares.0, [0, 1, 4]);
/// ```
pub trait OwnSnapshots: State {
    /// What is saved. Each starts as its default, and is used again for many ticks.
    type Snapshot: Default + Send + Sync + 'static;

    /// Saves `self` over whatever `snapshot` held. It must not change what `self` encodes to.
    fn save(&mut self, snapshot: &mut Self::Snapshot);

    /// Makes `self` equal to the value that was saved.
    ///
    /// In a rollback, `self` is that value some ticks later. But for a vote it is another value of
    /// the same match, and the snapshot may then be restored again.
    fn restore(&mut self, snapshot: &Self::Snapshot);

    /// About how many bytes `snapshot` owns, for the snapshots' memory budget.
    fn heap_size_of(snapshot: &Self::Snapshot) -> usize;

    /// Says that `snapshot` will not be restored before it is saved to again. Before a rollback,
    /// all later snapshots are released, from the newest back.
    fn release(snapshot: &mut Self::Snapshot) {
        let _ = snapshot;
    }
}

/// How the snapshots of an `S` are taken: see [`State::SNAPSHOTS`].
pub struct SnapshotMethod<S>(Method<S>);

enum Method<S> {
    Copy,
    Own(fn() -> Box<dyn Own<S>>),
    ByField(VisitFields<S>),
}

type VisitFields<S> = fn(&mut S, &mut FieldVisitor<'_>);

impl<S: OwnSnapshots> SnapshotMethod<S> {
    /// The type takes them itself.
    pub const OWN: Self = Self(Method::Own(|| Box::new(OwnSnapshot::<S>(Default::default()))));
}

impl<S> SnapshotMethod<S> {
    /// A snapshot is a copy, apart from its [columns](crate::Column).
    pub const COPY: Self = Self(Method::Copy);

    #[doc(hidden)]
    pub const fn is_copy(self) -> bool {
        matches!(self.0, Method::Copy)
    }

    /// A struct is copied in one piece, unless one of its fields has a method of its own.
    #[doc(hidden)]
    pub const fn of_struct(all_fields_are_copied: bool, visit: VisitFields<S>) -> Self {
        if all_fields_are_copied { Self::COPY } else { Self(Method::ByField(visit)) }
    }
}

/// A place for one snapshot of an `S`, taken by its cheapest method, just as a client takes it.
///
/// A type with [its own snapshots](OwnSnapshots) keeps one for each part that is a state already,
/// so that a [`Column`](crate::Column) there still costs only the rows that were written.
pub struct Snapshot<S> {
    content: Option<Content<S>>,
    is_saved: bool,
}

enum Content<S> {
    /// Boxed, or a state of arrays would be copied again each time that the snapshot moves.
    Copy(Box<S>),
    Own(Box<dyn Own<S>>),
    ByField(Vec<Box<dyn Field>>, VisitFields<S>),
}

impl<S> Snapshot<S> {
    /// A place with nothing saved in it.
    pub const fn new() -> Self {
        Self { content: None, is_saved: false }
    }
}

impl<S: State> Snapshot<S> {
    /// Saves `state` in place of what this held, reusing the memory.
    #[inline]
    pub fn save(&mut self, state: &mut S) {
        self.release();
        self.is_saved = true;
        let content = match (&mut self.content, S::SNAPSHOTS.0) {
            (Some(content), _) => content,
            (empty, Method::Own(new)) => empty.insert(Content::Own(new())),
            (empty, Method::ByField(visit)) => empty.insert(Content::ByField(Vec::new(), visit)),
            (empty, Method::Copy) => {
                *empty = Some(Content::Copy(Box::new(state.to_snapshot())));
                return;
            }
        };
        match content {
            Content::Copy(copy) => state.save_snapshot(copy),
            Content::Own(own) => own.save(state),
            Content::ByField(fields, visit) => {
                visit(state, &mut FieldVisitor(Visit::Save { fields, next: 0 }));
            }
        }
    }

    /// Makes `state` equal to what was saved. It is cheapest on the value that was saved, once all
    /// later snapshots of that have been released.
    ///
    /// # Panics
    ///
    /// If nothing is saved.
    #[inline]
    pub fn restore(&self, state: &mut S) {
        match self.content.as_ref().filter(|_| self.is_saved) {
            Some(Content::Copy(copy)) => state.copy_from(copy),
            Some(Content::Own(own)) => own.restore(state),
            Some(Content::ByField(fields, visit)) => {
                visit(state, &mut FieldVisitor(Visit::Restore(fields.iter())));
            }
            None => panic!("a snapshot must be saved before it is restored"),
        }
    }

    /// Gives up what was saved, and keeps the memory for the next save.
    #[inline]
    pub fn release(&mut self) {
        match self.content.as_mut().filter(|_| self.is_saved) {
            Some(Content::Copy(copy)) => S::release_snapshot(copy),
            Some(Content::Own(own)) => own.release(),
            Some(Content::ByField(fields, _)) => fields.iter_mut().for_each(|it| it.release()),
            None => {}
        }
        self.is_saved = false;
    }

    /// About how many bytes this owns.
    pub fn heap_size(&self) -> usize {
        match &self.content {
            Some(Content::Copy(copy)) => size_of::<S>() + S::heap_size(copy),
            Some(Content::Own(own)) => own.heap_size(),
            Some(Content::ByField(fields, _)) => fields.iter().map(|it| it.heap_size()).sum(),
            None => 0,
        }
    }
}

impl<S> Default for Snapshot<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S> fmt::Debug for Snapshot<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Snapshot").field("is_saved", &self.is_saved).finish_non_exhaustive()
    }
}

/// An [`OwnSnapshots::Snapshot`], for code that knows only that `S` is a state.
trait Own<S>: Send + Sync {
    fn save(&mut self, state: &mut S);
    fn restore(&self, state: &mut S);
    fn release(&mut self);
    fn heap_size(&self) -> usize;
}

struct OwnSnapshot<S: OwnSnapshots>(S::Snapshot);

impl<S: OwnSnapshots> Own<S> for OwnSnapshot<S> {
    fn save(&mut self, state: &mut S) {
        state.save(&mut self.0);
    }

    fn restore(&self, state: &mut S) {
        state.restore(&self.0);
    }

    fn release(&mut self) {
        S::release(&mut self.0);
    }

    fn heap_size(&self) -> usize {
        size_of::<Self>() + S::heap_size_of(&self.0)
    }
}

/// The [`Snapshot`] of a field of any type.
trait Field: Any + Send + Sync {
    fn release(&mut self);
    fn heap_size(&self) -> usize;
}

impl<S: State> Field for Snapshot<S> {
    fn release(&mut self) {
        Self::release(self);
    }

    fn heap_size(&self) -> usize {
        Self::heap_size(self)
    }
}

/// Saves or restores the fields of a struct, in their order. Not for use outside the derive.
#[doc(hidden)]
pub struct FieldVisitor<'a>(Visit<'a>);

enum Visit<'a> {
    Save { fields: &'a mut Vec<Box<dyn Field>>, next: usize },
    Restore(slice::Iter<'a, Box<dyn Field>>),
}

impl FieldVisitor<'_> {
    pub(in crate::state) fn visit<S: State>(&mut self, field: &mut S) {
        const SAME_FIELDS: &str = "a struct visits the same fields each time";
        match &mut self.0 {
            Visit::Save { fields, next } => {
                if *next == fields.len() {
                    fields.push(Box::new(Snapshot::<S>::new()));
                }
                let snapshot: &mut dyn Any = &mut *fields[*next];
                snapshot.downcast_mut::<Snapshot<S>>().expect(SAME_FIELDS).save(field);
                *next += 1;
            }
            Visit::Restore(fields) => {
                let snapshot: &dyn Any = &**fields.next().expect(SAME_FIELDS);
                snapshot.downcast_ref::<Snapshot<S>>().expect(SAME_FIELDS).restore(field);
            }
        }
    }
}
