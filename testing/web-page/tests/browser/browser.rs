//! What the tests do with a browser, whichever it is.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::process::PATIENCE;

/// The `data-` attributes in which the playground says what it shows.
pub type Facts = BTreeMap<String, String>;

/// A browser with one tab.
pub trait Browser {
    /// Returns once the old document is gone, so that none of its facts can be taken for new ones.
    fn open(&mut self, url: &str);

    /// Returns as [`open`](Self::open) does.
    fn reload(&mut self);

    /// The value of a JavaScript expression in the page.
    fn evaluate(&mut self, expression: &str) -> Value;

    /// Clicks as the mouse does.
    fn click(&mut self, point: [f64; 2]);

    /// Answers the page's file dialog.
    fn pick_file(&mut self, path: &Path);

    /// Clicks a button, once it is there and has come to rest.
    #[track_caller]
    fn press(&mut self, button: &str) {
        let place = |facts: &Facts| {
            let mut buttons = facts.get("buttons")?.split(';');
            let (x, y) = buttons
                .find_map(|it| it.strip_prefix(button)?.strip_prefix('@'))?
                .split_once(',')?;
            Some([x.parse::<f64>().ok()?, y.parse().ok()?])
        };
        let sightings = RefCell::new(Vec::new());
        let facts = self.wait_for(button, |facts| {
            sightings.borrow_mut().push(place(facts));
            place(facts).is_some() && sightings.borrow().ends_with(&[place(facts); 4])
        });
        self.click(place(&facts).unwrap());
    }

    #[track_caller]
    fn wait_for_card(&mut self, heading: &str) -> Facts {
        self.wait_for(heading, |facts| facts.get("card").is_some_and(|it| it.starts_with(heading)))
    }

    #[track_caller]
    fn wait_for(&mut self, what: &str, is_met: impl Fn(&Facts) -> bool) -> Facts {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let facts = self.evaluate("({...document.querySelector('canvas')?.dataset})");
            let facts: Facts = serde_json::from_value(facts).unwrap();
            if facts.contains_key("screen") && is_met(&facts) {
                return facts;
            }
            assert!(Instant::now() < deadline, "no {what}; the page says {facts:#?}");
            std::thread::sleep(Duration::from_millis(200));
        }
    }
}
