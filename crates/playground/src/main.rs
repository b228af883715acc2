//! The playground: the sample games in a window or a browser page, over a link that you can spoil.

mod app;
mod games;
mod invitation;
mod menu;
mod paint;
mod platform;
mod play;
mod replay;
mod screen;
mod start;
mod theme;
mod training;

fn main() -> std::process::ExitCode {
    start::run()
}
