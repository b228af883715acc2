//! How the playground starts.

#[cfg(target_arch = "wasm32")]
mod page;
#[cfg(not(target_arch = "wasm32"))]
mod window;

#[cfg(target_arch = "wasm32")]
pub use page::run;
#[cfg(not(target_arch = "wasm32"))]
pub use window::run;
