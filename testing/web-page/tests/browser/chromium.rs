//! Drives headless Chromium through the DevTools protocol, over a pipe.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::process::{Messages, PATIENCE, Process};

const FLAGS: [&str; 12] = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=900,600",
    // WebGL with no graphics card, and few pixels to fill.
    "--force-device-scale-factor=0.5",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    // Nothing leaves this machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
];

pub struct Chromium {
    process: Process,
    messages: Messages,
    session: Option<Value>,
    calls: u64,
}

impl Chromium {
    /// `profile` is an empty folder.
    pub fn start(profile: &Path) -> Self {
        let program = std::env::var("CHROMIUM").unwrap_or_else(|_| "chromium".into());
        let mut command = Command::new("sh");
        // The protocol runs on descriptors 3 and 4.
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 0</dev/null 1>/dev/null"#, &program]);
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.display()));
        let is_root = profile.metadata().unwrap().uid() == 0;
        command.args(is_root.then_some("--no-sandbox")).stderr(Stdio::null());

        let mut process = Process::start(&mut command);
        let messages = process.output(0);
        let mut browser = Self { process, messages, session: None, calls: 0 };
        browser.open_tab();
        browser
    }

    fn open_tab(&mut self) {
        let tab = self.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        self.session = Some(self.call("Target.attachToTarget", attach)["sessionId"].take());
        self.call("Page.enable", json!({}));
        self.call("Runtime.enable", json!({}));
    }

    /// Closes the tab as a person does, and opens an empty one.
    pub fn replace_tab(&mut self) {
        self.call("Page.close", json!({}));
        self.session = None;
        self.open_tab();
    }

    /// Calls a method. An exception in the page, which is what a panic becomes, fails the test.
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut answer = self.ask(method, parameters);
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    fn ask(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut request = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.0.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        self.read_until(|message| message["id"] == request["id"])
    }

    fn read_until(&self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message: Value = serde_json::from_str(&self.messages.next()).unwrap();
            assert!(message["method"] != "Runtime.exceptionThrown", "the page threw: {message}");
            if message["method"] == "Runtime.consoleAPICalled" {
                eprintln!("console: {}", message["params"]["args"][0]["value"]);
            }
            if is_awaited(&message) {
                return message;
            }
        }
    }

    fn load(&mut self, method: &str, parameters: Value) {
        self.evaluate("window.isOld = true");
        self.call(method, parameters);
        let deadline = Instant::now() + PATIENCE;
        // A question that the old page has not answered as it goes gets an error.
        let is_old = json!({"expression": "window.isOld === true", "returnByValue": true});
        while self.ask("Runtime.evaluate", is_old.clone())["result"]["result"]["value"] != false {
            assert!(Instant::now() < deadline, "{method} loads nothing");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Browser for Chromium {
    fn open(&mut self, url: &str) {
        self.load("Page.navigate", json!({"url": url}));
    }

    fn reload(&mut self) {
        self.load("Page.reload", json!({}));
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        let parameters = json!({"expression": expression, "returnByValue": true});
        self.call("Runtime.evaluate", parameters)["result"]["value"].take()
    }

    fn click(&mut self, [x, y]: [f64; 2]) {
        for (kind, button) in
            [("mouseMoved", "none"), ("mousePressed", "left"), ("mouseReleased", "left")]
        {
            let event = json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    fn pick_file(&mut self, path: &Path) {
        let input = self
            .call("Runtime.evaluate", json!({"expression": "document.querySelector('#replay')"}));
        self.call(
            "DOM.setFileInputFiles",
            json!({"objectId": input["result"]["objectId"], "files": [path]}),
        );
    }
}

impl Drop for Chromium {
    /// Closing the pipe makes the browser end its own children too.
    fn drop(&mut self) {
        drop(self.process.0.stdin.take());
        let deadline = Instant::now() + Duration::from_secs(10);
        while matches!(self.process.0.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}
