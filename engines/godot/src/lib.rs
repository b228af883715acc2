//! The native half of Tickloom's add-on for Godot. The manual is `docs/godot.md`.
//!
//! A game's state is a tree of GDScript values. After each step it is captured as its canonical
//! encoding, which is the snapshot, what is hashed and what is sent, all at once. A rollback restores
//! the values from those bytes.
//!
//! | Module | Job |
//! |---|---|
//! | `values` | Finds a script's variables, and captures, checks and restores them |
//! | `game` | A script as a `tickloom::Game`, and what its `_start` and `_step` are given |
//! | `session` | The node that plays a match, or a replay |
//! | `check` | The sync test, a simulated match, and the check of a replay |
//! | `kit` | Math, random numbers, names, a grid, bodies and paths |
//! | `smoother` | Where to draw things between ticks |

mod check;
mod game;
mod kit;
mod session;
mod smoother;
mod values;

#[expect(unsafe_code, reason = "Godot's entry point")]
mod entry {
    use godot::prelude::*;

    struct Extension;

    // SAFETY: its classes are used on the main thread only, which the `godot` crate checks.
    #[gdextension]
    unsafe impl ExtensionLibrary for Extension {}
}
