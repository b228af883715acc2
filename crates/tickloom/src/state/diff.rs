//! Finds the fields in which two states differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};

use super::encoder::encode_value;
use super::{State, Value};

/// How many items of one container are listed before the rest are only counted.
const MAX_ITEMS: usize = 8;
/// How many differences are listed in all before the rest are only counted.
const MAX_DIFFERENCES: usize = 100;
/// How many bytes of a value's text are shown.
const MAX_TEXT: usize = 160;
/// What stands for the value on the side that lacks an item.
pub(crate) const ABSENT: &str = "absent";

/// One place at which two states differ.
///
/// It displays as `buildings[17].owner is Player(2) here and Neutral there`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Difference {
    path: String,
    left: String,
    right: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    more: Option<usize>,
}

impl Difference {
    pub(crate) fn new(path: &str, left: impl fmt::Display, right: impl fmt::Display) -> Self {
        let path = path.trim_start_matches('.').to_owned();
        Self { path, left: abridged(left), right: abridged(right), more: None }
    }

    /// Stands for `count` differences under `path` that are not listed.
    pub(crate) fn summary(path: &str, count: usize) -> Self {
        let text = format!("{count} more that differ");
        Self { more: Some(count), ..Self::new(&format!("{path}[..]"), &text, &text) }
    }

    /// Where they differ, like `buildings[17].owner`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The value in the first state, like `Player(2)`, `0.5 (0x3f000000)` or `absent`.
    pub fn left(&self) -> &str {
        &self.left
    }

    /// The value in the second state.
    pub fn right(&self) -> &str {
        &self.right
    }

    /// If this only sums up the rest of a long list of differences, how many it stands for.
    pub fn more(&self) -> Option<usize> {
        self.more
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.trim_end_matches("[..]");
        let path = if path.is_empty() { "the state" } else { path };
        match self.more {
            Some(count) => write!(out, "{path} differs in {count} more places"),
            None => write!(out, "{path} is {} here and {} there", self.left, self.right),
        }
    }
}

/// The places at which two states differ, in the order of their fields.
///
/// The list is empty exactly if their encodings are equal. Long runs of differences are summed up.
///
/// ```
/// #[derive(tickloom::State)]
/// struct Table {
///     scores: Vec<u32>,
/// }
///
/// let found = tickloom::state::diff(&Table { scores: vec![3, 5] }, &Table { scores: vec![3, 6] });
/// assert_eq!(found[0].to_string(), "scores[1] is 5 here and 6 there");
/// ```
pub fn diff<S: State>(left: &S, right: &S) -> Vec<Difference> {
    let (left_bytes, right_bytes) = (encode_value(left), encode_value(right));
    if left_bytes == right_bytes {
        return Vec::new();
    }
    let found = diff_values(&left.describe(), &right.describe());
    if !found.is_empty() {
        return found;
    }
    // A `describe` by hand has left out the field that differs.
    diff_values(&Value::Bytes(left_bytes), &Value::Bytes(right_bytes))
}

pub(crate) fn diff_values(left: &Value, right: &Value) -> Vec<Difference> {
    let mut walk = Walk::default();
    walk.compare(Some(left), Some(right));
    if walk.unlisted > 0 {
        walk.found.push(Difference::summary("", walk.unlisted));
    }
    walk.found
}

#[derive(Default)]
struct Walk {
    path: String,
    found: Vec<Difference>,
    unlisted: usize,
}

type Side<'a> = Option<&'a Value>;

impl Walk {
    fn compare(&mut self, left: Side<'_>, right: Side<'_>) {
        if left == right {
            return;
        }
        let (Some(left), Some(right)) = (left, right) else {
            let show = |side: Side<'_>| side.map_or(ABSENT.into(), abridged);
            return self.report(show(left), show(right));
        };
        match (left, right) {
            (Value::Bytes(left), Value::Bytes(right)) => self.bytes(left, right),
            (Value::Text(a), Value::Text(b)) if a.len().max(b.len()) > MAX_TEXT / 2 => {
                self.text(a, b)
            }
            _ if left.is_atom() && right.is_atom() => self.report(left, right),
            (Value::Option(Some(left)), Value::Option(Some(right))) => {
                self.compare(Some(left), Some(right));
            }
            (Value::List(left), Value::List(right)) => {
                self.lengths(left.len(), right.len());
                let indices = 0..left.len().max(right.len());
                self.items(indices.map(|index| (index, left.get(index), right.get(index))));
            }
            (Value::Set(left), Value::Set(right)) => {
                let present = Value::display("present");
                let entries =
                    |keys: &[Value]| keys.iter().map(|key| (key.to_string(), &present)).collect();
                self.entries(entries(left), entries(right));
            }
            (Value::Map(left), Value::Map(right)) => self.entries(by_key(left), by_key(right)),
            (Value::Record(left), Value::Record(right))
                if left.name == right.name
                    && left
                        .fields()
                        .map(|field| field.0)
                        .eq(right.fields().map(|field| field.0)) =>
            {
                for ((name, left), (_, right)) in left.fields().zip(right.fields()) {
                    self.inside(format_args!(".{name}"), |walk| {
                        walk.compare(Some(left), Some(right))
                    });
                }
            }
            _ => self.report(left, right),
        }
    }

    fn items<'a>(&mut self, items: impl Iterator<Item = (impl fmt::Display, Side<'a>, Side<'a>)>) {
        let mut different = items.filter(|(_, left, right)| left != right);
        for (key, left, right) in different.by_ref().take(MAX_ITEMS) {
            self.inside(format_args!("[{key}]"), |walk| walk.compare(left, right));
        }
        match different.count() {
            0 => {}
            count if self.found.len() >= MAX_DIFFERENCES => self.unlisted += count,
            count => self.found.push(Difference::summary(&self.path, count)),
        }
    }

    fn entries(&mut self, left: Vec<(String, &Value)>, right: Vec<(String, &Value)>) {
        let left_keys: BTreeSet<_> = left.iter().map(|(key, _)| key).collect();
        let right_values: BTreeMap<_, _> = right.iter().map(|(key, value)| (key, *value)).collect();
        let in_left =
            left.iter().map(|(key, value)| (key, Some(*value), right_values.get(key).copied()));
        let only_right = right.iter().filter(|(key, _)| !left_keys.contains(key));
        self.items(in_left.chain(only_right.map(|(key, value)| (key, None, Some(*value)))));
    }

    fn lengths(&mut self, left: usize, right: usize) {
        if left != right {
            self.inside(format_args!(".len()"), |walk| walk.report(left, right));
        }
    }

    /// Shows a few bytes from the first that differs.
    fn bytes(&mut self, left: &[u8], right: &[u8]) {
        let start = left.iter().zip(right).take_while(|(left, right)| left == right).count();
        let window = |bytes: &[u8]| Value::Bytes(bytes[start..].iter().take(16).copied().collect());
        self.inside(format_args!("[byte {start}..]"), |walk| {
            walk.report(window(left), window(right))
        });
    }

    /// Shows long texts from where they part, which abridging could otherwise cut off.
    fn text(&mut self, left: &str, right: &str) {
        let common = left.chars().zip(right.chars()).take_while(|(left, right)| left == right);
        let start: usize = common.map(|(character, _)| character.len_utf8()).sum();
        let rest = |text: &str| Value::Text(text[start..].into());
        self.inside(format_args!("[{start}..]"), |walk| walk.report(rest(left), rest(right)));
    }

    fn inside(&mut self, segment: fmt::Arguments<'_>, visit: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.push_str(&segment.to_string());
        visit(self);
        self.path.truncate(length);
    }

    fn report(&mut self, left: impl fmt::Display, right: impl fmt::Display) {
        if self.found.len() < MAX_DIFFERENCES {
            self.found.push(Difference::new(&self.path, left, right));
        } else {
            self.unlisted += 1;
        }
    }
}

fn by_key(entries: &[(Value, Value)]) -> Vec<(String, &Value)> {
    entries.iter().map(|(key, value)| (key.to_string(), value)).collect()
}

/// The start of `value`'s text, with floats' bits. It stops formatting once it has enough.
fn abridged(value: impl fmt::Display) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(MAX_TEXT - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut text = Bounded(String::new());
    if write!(text, "{value:#}").is_err() {
        text.0.push('…');
    }
    text.0
}
