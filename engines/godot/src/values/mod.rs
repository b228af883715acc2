//! GDScript values as canonical bytes, and back.

mod capture;
mod classes;
mod helper;
mod plain;
mod raw;
mod read;
mod restore;
mod schema;
mod state;

pub use capture::Capture;
pub use classes::{Classes, script_variables};
pub use read::check_command;
pub use restore::Restore;
pub use schema::Type;
pub use state::ScriptState;
