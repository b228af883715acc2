//! A child process that is read line by line, and that does not outlive its test.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// How long anything may take. A slow machine needs much of it to compile the page.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        Self(child.unwrap_or_else(|error| panic!("{command:?} does not start: {error}")))
    }

    pub fn output(&mut self, delimiter: u8) -> Messages {
        Messages::read(self.0.stdout.take().expect("the output is taken once"), delimiter)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The pieces of a stream, with a limit on the wait for each.
pub struct Messages(Receiver<String>);

impl Messages {
    fn read(stream: impl Read + Send + 'static, delimiter: u8) -> Self {
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            for message in BufReader::new(stream).split(delimiter).map_while(Result::ok) {
                // The stream is drained even if nobody listens, so that its writer never blocks.
                sender.send(String::from_utf8_lossy(&message).into_owned()).ok();
            }
        });
        Self(receiver)
    }

    #[track_caller]
    pub fn next(&self) -> String {
        self.0.recv_timeout(PATIENCE).expect("the process says something")
    }
}
