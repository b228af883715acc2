//! A simulated machine's second thread, whose tasks each take a fixed time.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use crate::{Client, Game, Task};

pub(super) struct Thread {
    task_time: Duration,
    sender: Sender<Task>,
    /// A client has only a few tasks out. The lock keeps a machine `Sync`.
    queue: Mutex<Receiver<Task>>,
    /// The task in hand, and when it is done.
    running: Option<(Duration, Task)>,
}

impl Thread {
    pub(super) fn new(task_time: Duration) -> Self {
        let (sender, queue) = mpsc::channel();
        Self { task_time, sender, queue: queue.into(), running: None }
    }

    pub(super) fn serve<G: Game>(&self, client: &mut Client<G>) {
        let sender = self.sender.clone();
        client.set_second_thread(move |task| _ = sender.send(task));
    }

    /// Does the tasks that are done by `now`, and begins the next. `meter` measures their work.
    pub(super) fn run(&mut self, now: Duration, mut meter: impl FnMut() -> Duration) {
        let mut free_at = now;
        loop {
            if let Some((done_at, task)) = self.running.take_if(|(done_at, _)| *done_at <= now) {
                task.run(&mut meter);
                free_at = done_at;
            }
            let queue = self.queue.get_mut().ok().filter(|_| self.running.is_none());
            let Some(task) = queue.and_then(|queue| queue.try_recv().ok()) else { return };
            self.running = Some((free_at + self.task_time, task));
        }
    }
}
