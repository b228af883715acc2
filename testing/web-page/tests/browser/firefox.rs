//! Drives Firefox through WebDriver, with `geckodriver`.
//!
//! It needs an X display, because headless it has no WebGL.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use ureq::Agent;

use crate::browser::Browser;
use crate::process::{PATIENCE, Process};

pub struct Firefox {
    http: Agent,
    /// The URL under which the session takes commands.
    session: String,
    _driver: Process,
}

impl Firefox {
    /// `folder` is empty, and gets the profile.
    pub fn start(folder: &Path) -> Self {
        let program = std::env::var("GECKODRIVER").unwrap_or_else(|_| "geckodriver".into());
        let mut command = Command::new(program);
        command.args(["--port", "0", "--websocket-port", "0", "--profile-root"]).arg(folder);
        let mut driver = Process::start(command.stderr(Stdio::null()));
        let greeting = driver.output(b'\n').next();
        let (_, address) = greeting.split_once("Listening on ").expect(&greeting);

        let http = Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE));
        let session = format!("http://{address}/session");
        let mut browser = Self { http: http.build().into(), session, _driver: driver };
        let mut options = json!({
            "args": ["--width=900", "--height=600"],
            "prefs": {
                // WebGL with no graphics card.
                "webgl.force-enabled": true,
                // Nothing leaves this machine.
                "network.dns.disabled": true,
                "network.proxy.type": 0,
            },
        });
        if let Ok(binary) = std::env::var("FIREFOX") {
            options["binary"] = binary.into();
        }
        let capabilities = json!({"alwaysMatch": {"moz:firefoxOptions": options}});
        let started = browser.call("", json!({"capabilities": capabilities}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    fn call(&self, command: &str, parameters: Value) -> Value {
        let request = self.http.post(format!("{}{command}", self.session));
        let mut response =
            request.content_type("application/json").send(parameters.to_string()).unwrap();
        let mut answer: Value = serde_json::from_reader(response.body_mut().as_reader()).unwrap();
        assert!(response.status().is_success(), "{command}: {answer}");
        answer["value"].take()
    }
}

impl Browser for Firefox {
    fn open(&mut self, url: &str) {
        self.call("/url", json!({"url": url}));
    }

    fn reload(&mut self) {
        self.call("/refresh", json!({}));
    }

    fn evaluate(&mut self, expression: &str) -> Value {
        self.call("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    fn click(&mut self, point: [f64; 2]) {
        let [x, y] = point.map(|coordinate| coordinate.round() as i64);
        let steps = json!([
            {"type": "pointerMove", "x": x, "y": y},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]);
        self.call(
            "/actions",
            json!({"actions": [{"type": "pointer", "id": "mouse", "actions": steps}]}),
        );
    }

    fn pick_file(&mut self, path: &Path) {
        let input = self.call("/element", json!({"using": "css selector", "value": "#replay"}));
        let id = input.as_object().and_then(|it| it.values().next()?.as_str()).unwrap();
        self.call(&format!("/element/{id}/value"), json!({"text": path}));
    }
}

impl Drop for Firefox {
    /// Ending the session ends the browser, which would outlive its driver.
    fn drop(&mut self) {
        self.http.delete(&self.session).call().ok();
    }
}
