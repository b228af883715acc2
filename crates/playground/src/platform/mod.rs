//! All that differs between the window and the page.

#[cfg(target_arch = "wasm32")]
mod page;
#[cfg(target_arch = "wasm32")]
mod page_storage;
#[cfg(not(target_arch = "wasm32"))]
mod window;

#[cfg(not(target_arch = "wasm32"))]
pub use window::*;
#[cfg(target_arch = "wasm32")]
pub use {page::*, page_storage::*};

/// The largest replay that is opened.
const MAX_FILE_BYTES: u64 = 256 * 1024 * 1024;

/// Named facts about a screen, which the page publishes for whatever drives it.
pub type Report = Vec<(&'static str, String)>;

/// A file's name, and its contents or why they cannot be had.
pub type Opened = (String, Result<Vec<u8>, String>);

fn too_big() -> String {
    format!("it is over {} MiB, which no replay is", MAX_FILE_BYTES >> 20)
}
