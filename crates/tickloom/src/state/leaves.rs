//! Walks a state's smallest parts, with the paths that diffs give them.

use std::fmt::{self, Write};

use super::hashing::survey;
use super::{State, Value};
use crate::Tick;

/// The path of the first NaN in `state`, like `units[3].velocity.x`.
///
/// A NaN hashes the same everywhere, but its sign and payload differ between processors and leak
/// through `copysign`, `total_cmp` and `to_bits`. So a state should never hold one.
///
/// ```
/// let speeds = (1.0_f32, vec![0.5, f32::NAN]);
/// assert_eq!(tickloom::state::first_nan(&speeds).as_deref(), Some("1[1]"));
/// ```
pub fn first_nan<S: State>(state: &S) -> Option<String> {
    let (_, written) = survey(Tick::ZERO, state);
    written.nan.then(|| {
        let mut first = None;
        for_each_leaf(&state.describe(), &mut |path, leaf| {
            if first.is_none() && holds_nan(leaf) {
                first = Some(path.to_owned());
            }
        });
        // A hand-written state that does not describe itself has no paths.
        first.unwrap_or_default()
    })
}

fn holds_nan(leaf: &Value) -> bool {
    match leaf {
        Value::F32(number) => number.is_nan(),
        Value::F64(number) => number.is_nan(),
        Value::Option(value) => value.as_deref().is_some_and(holds_nan),
        Value::Record(record) => record.fields().any(|(_, value)| holds_nan(value)),
        _ => false,
    }
}

/// Visits leaves that together say all that `value` says, each under a path of its own.
pub(crate) fn for_each_leaf(value: &Value, visit: &mut dyn FnMut(&str, &Value)) {
    Leaves { path: String::new(), visit }.walk(value);
}

struct Leaves<'a> {
    path: String,
    visit: &'a mut dyn FnMut(&str, &Value),
}

impl Leaves<'_> {
    fn walk(&mut self, value: &Value) {
        match value {
            Value::List(items) => {
                self.child(format_args!(".len()"), &Value::integer(items.len()));
                for (index, item) in items.iter().enumerate() {
                    self.child(format_args!("[{index}]"), item);
                }
            }
            Value::Set(keys) => {
                self.child(format_args!(".len()"), &Value::integer(keys.len()));
                let present = Value::display("present");
                keys.iter().for_each(|key| self.child(format_args!("[{key}]"), &present));
            }
            Value::Map(entries) => {
                self.child(format_args!(".len()"), &Value::integer(entries.len()));
                entries.iter().for_each(|(key, item)| self.child(format_args!("[{key}]"), item));
            }
            Value::Option(Some(inner)) if !value.is_atom() => self.walk(inner),
            Value::Record(record) if !value.is_atom() => {
                if record.is_variant {
                    self.leaf(&Value::display(record.name()));
                }
                record
                    .fields()
                    .for_each(|(name, field)| self.child(format_args!(".{name}"), field));
            }
            _ => self.leaf(value),
        }
    }

    fn leaf(&mut self, value: &Value) {
        (self.visit)(self.path.trim_start_matches('.'), value);
    }

    fn child(&mut self, segment: fmt::Arguments<'_>, value: &Value) {
        let length = self.path.len();
        self.path.write_fmt(segment).expect("a string takes any text");
        self.walk(value);
        self.path.truncate(length);
    }
}
