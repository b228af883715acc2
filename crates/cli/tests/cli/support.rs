//! Runs the command in a folder of its own, and reads its reports.

use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// Far longer than anything here takes, for the sake of a loaded machine.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Waits until a relay has written `count` results here, and returns them in the order of their rounds.
    pub fn results(&self, count: usize) -> Vec<Value> {
        let find = || {
            let paths =
                std::fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
            paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        };
        wait_until(|| find().count() == count);
        let read = |path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
        let mut results: Vec<_> = find().map(read).collect();
        results.sort_by_key(|result| result["round"].as_u64());
        results
    }

    /// Starts `tickloom` with the words of `line`.
    pub fn start(&self, line: &str) -> Running {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickloom"));
        command.args(line.split_whitespace()).current_dir(self.0.path());
        command.env_remove("TICKLOOM_TOKEN").env_remove("CLICOLOR_FORCE");
        Running(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    #[track_caller]
    pub fn json(&self, line: &str, code: i32) -> Value {
        self.start(&format!("{line} --json")).json(code)
    }

    /// The standard output of a command that succeeds.
    #[track_caller]
    pub fn text(&self, line: &str) -> String {
        String::from_utf8(self.start(line).finish(0).stdout).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, line: &str, cause: &str) {
        let message = String::from_utf8(self.start(line).finish(2).stderr).unwrap();
        assert!(message.contains(cause), "`{line}` should say {cause:?}, but says: {message}");
    }

    /// Writes `link.up` and `link.down`: 10 s of capacity, with nothing from 1 s to `stall_end_ms`.
    pub fn write_trace(&self, stall_end_ms: u32) {
        let times = (1..1_000).chain(stall_end_ms..=10_000).step_by(5);
        let text: String = times.map(|time| format!("{time}\n")).collect();
        self.write("link.up", &text);
        self.write("link.down", &text);
    }
}

/// A process that is killed when this is dropped.
pub struct Running(Option<Child>);

impl Running {
    pub fn close_output(&mut self) {
        self.0.as_mut().unwrap().stdout = None;
    }

    #[track_caller]
    pub fn finish(mut self, code: i32) -> Output {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        let [out, error] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        assert_eq!(output.status.code(), Some(code), "{out}\n{error}");
        output
    }

    #[track_caller]
    pub fn json(self, code: i32) -> Value {
        serde_json::from_slice(&self.finish(code).stdout).unwrap()
    }

    pub fn json_with_any_code(mut self) -> (i32, Value) {
        let output = self.0.take().unwrap().wait_with_output().unwrap();
        (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// The report of a `sim` of a small outposts that exits with `code`.
#[track_caller]
pub fn sim(flags: &str, code: i32) -> Value {
    Folder::new().json(&format!("sim --units 100 {flags}"), code)
}

/// One field of every player's row.
pub fn column(report: &Value, field: &str) -> Vec<Value> {
    report["players"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

pub fn counts(report: &Value, field: &str) -> Vec<u64> {
    column(report, field).iter().map(|count| count.as_u64().unwrap()).collect()
}

/// Everyone finished in one state, and every command landed.
#[track_caller]
pub fn assert_whole(report: &Value) {
    assert_eq!(
        (&report["in_sync"], &report["disputed"]),
        (&true.into(), &false.into()),
        "{report}"
    );
    assert!(report["hash"].is_string());
    assert!(column(report, "hash").iter().all(|hash| *hash == report["hash"]), "{report}");
    assert_eq!(counts(report, "commands_applied"), counts(report, "commands_sent"), "{report}");
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < PATIENCE, "it did not happen in time");
        std::thread::sleep(Duration::from_millis(20));
    }
}
