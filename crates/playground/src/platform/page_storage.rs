//! What a page keeps in the browser: the menu's choices, and the seats that it has held.
//!
//! A tab keeps its own seat in `sessionStorage`, so a reload resumes it, and a second tab is a second
//! player. Every seat is in `localStorage` too, marked once its tab has closed, for the next tab that
//! opens the room. Where storage is turned off, a seat ends with its page and all else works.

use std::cell::RefCell;

use tickloom::Secret;
use wasm_bindgen::prelude::{Closure, JsCast};
use web_sys::Storage;
use web_sys::js_sys::Date;

use super::window;

const SEATS: &str = "tickloom seat v2";
const CHOICES: &str = "tickloom choice v1";
const OPEN: &str = "open";
const CLOSED: &str = "closed";
/// No match lasts longer, so an older seat is forgotten.
const SEAT_LIFE_MS: f64 = 24.0 * 3600.0 * 1000.0;

thread_local! {
    /// The key in `localStorage` of the seat that this page holds.
    static HELD: RefCell<Option<String>> = const { RefCell::new(None) };
}

fn of_tab() -> Option<Storage> {
    window().session_storage().ok()?
}

fn of_browser() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn remember(name: &str, value: &str) {
    of_browser().and_then(|it| it.set_item(&format!("{CHOICES} {name}"), value).ok());
}

pub fn recall(name: &str) -> Option<String> {
    of_browser()?.get_item(&format!("{CHOICES} {name}")).ok()?
}

fn mark_held(mark: &str) {
    let value = format!("{mark} {}", Date::now());
    HELD.with_borrow(|key| of_browser()?.set_item(key.as_ref()?, &value).ok());
}

pub fn remember_seat(room: &str, secret: Secret) {
    let secret = format!("{:032x}", u128::from_be_bytes(secret.to_bytes()));
    of_tab().and_then(|it| it.set_item(&format!("{SEATS} {room}"), &secret).ok());
    HELD.set(Some(format!("{SEATS} {room} {secret}")));
    mark_held(OPEN);
    let on_close = Closure::<dyn Fn()>::new(|| mark_held(CLOSED));
    window().set_onpagehide(Some(on_close.into_js_value().unchecked_ref()));
}

pub fn forget_seat(room: &str, secret: Secret) {
    let secret = u128::from_be_bytes(secret.to_bytes());
    of_tab().and_then(|it| it.remove_item(&format!("{SEATS} {room}")).ok());
    of_browser().and_then(|it| it.remove_item(&format!("{SEATS} {room} {secret:032x}")).ok());
    HELD.set(None);
}

/// This tab's seat in the room, or else that of a tab that was closed.
pub fn recall_seat(room: &str) -> Option<Secret> {
    let own = of_tab().and_then(|it| it.get_item(&format!("{SEATS} {room}")).ok()?);
    own.and_then(|it| parse_secret(&it)).or_else(|| find_seat(room, CLOSED))
}

/// Has this tab take a seat that another still seems to hold, as a tab that has crashed does.
/// Returns whether there is one.
pub fn adopt_seat(room: &str) -> bool {
    find_seat(room, OPEN).map(|secret| remember_seat(room, secret)).is_some()
}

pub fn has_other_seat(room: &str) -> bool {
    find_seat(room, OPEN).is_some()
}

fn find_seat(room: &str, mark: &str) -> Option<Secret> {
    let storage = of_browser()?;
    let keys = (0..storage.length().ok()?).filter_map(|index| storage.key(index).ok()?);
    let keys: Vec<_> = keys.filter(|key| key.starts_with(SEATS)).collect();
    keys.iter().find_map(|key| {
        let value = storage.get_item(key).ok()??;
        let (found, marked_at) = value.split_once(' ')?;
        if Date::now() - marked_at.parse::<f64>().ok()? > SEAT_LIFE_MS {
            return storage.remove_item(key).ok().and(None);
        }
        parse_secret(key.strip_prefix(&format!("{SEATS} {room} ")).filter(|_| found == mark)?)
    })
}

fn parse_secret(text: &str) -> Option<Secret> {
    Some(Secret::from_bytes(u128::from_str_radix(text, 16).ok()?.to_be_bytes()))
}
