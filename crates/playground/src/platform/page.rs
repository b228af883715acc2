//! The browser page: its files, its address bar, and the storage that outlasts a reload.

use std::cell::RefCell;
use std::rc::Rc;

use eframe::egui::{Context, Ui};
use tickloom::Secret;
use wasm_bindgen::prelude::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::js_sys::{Math, Uint8Array};
use web_sys::{Element, File, HtmlInputElement, Storage, Window};

use super::{MAX_FILE_BYTES, Opened, Report, too_big};
use crate::invitation::Invitation;

/// The ids of elements in `index.html`.
pub const CANVAS: &str = "playground";
const FILE_INPUT: &str = "replay";

pub fn window() -> Window {
    web_sys::window().expect("the playground runs in a page")
}

pub fn element(id: &str) -> Element {
    window()
        .document()
        .and_then(|page| page.get_element_by_id(id))
        .expect("index.html has the element")
}

/// A random number, for seeds and names.
pub fn luck() -> u64 {
    (Math::random() * u64::MAX as f64) as u64
}

/// The link that opens this page and joins the room at `url`.
pub fn link_to(url: &str) -> String {
    format!("{}#{url}", own_address())
}

fn own_address() -> String {
    let address = window().location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().into()
}

/// It belongs to one tab, so a second tab is a second player. Where it is turned off, a reload
/// loses the seat and all else works.
fn storage() -> Option<Storage> {
    window().session_storage().ok()?
}

fn seat_key(invitation: &Invitation) -> String {
    format!("tickloom seat v1 {}", invitation.public_url())
}

fn show_address(address: &str) {
    window()
        .history()
        .and_then(|it| it.replace_state_with_url(&JsValue::NULL, "", Some(address)))
        .ok();
}

/// Makes a reload come back to this room and this seat.
pub fn remember_seat(invitation: &Invitation, secret: Secret) {
    let secret = format!("{:032x}", u128::from_be_bytes(secret.to_bytes()));
    storage().and_then(|storage| storage.set_item(&seat_key(invitation), &secret).ok());
    show_address(&link_to(&invitation.url()));
}

pub fn recall_seat(invitation: &Invitation) -> Option<Secret> {
    let secret = storage()?.get_item(&seat_key(invitation)).ok()??;
    Some(Secret::from_bytes(u128::from_str_radix(&secret, 16).ok()?.to_be_bytes()))
}

pub fn forget_seat(invitation: &Invitation) {
    storage().and_then(|storage| storage.remove_item(&seat_key(invitation)).ok());
    show_address(&own_address());
}

/// Mirrors a screen's facts as `data-` attributes of the canvas, whose pixels no script can read.
pub fn publish(report: impl FnOnce() -> Report) {
    let canvas = element(CANVAS);
    for (name, value) in report() {
        let name = format!("data-{name}");
        if canvas.get_attribute(&name).as_ref() != Some(&value) {
            canvas.set_attribute(&name, &value).ok();
        }
    }
}

/// Opens the files that are dropped on the page, or picked in the browser's dialog.
#[derive(Default)]
pub struct Files {
    arrived: Rc<RefCell<Option<Opened>>>,
}

impl Files {
    pub fn chooser(&mut self, ui: &mut Ui) {
        if ui.button("Open a replay…").clicked() {
            element(FILE_INPUT).unchecked_into::<HtmlInputElement>().click();
        }
    }

    pub fn poll(&mut self, context: &Context) -> Option<Opened> {
        let input: HtmlInputElement = element(FILE_INPUT).unchecked_into();
        let picked = input.files().and_then(|files| files.get(0)).inspect(|_| input.set_value(""));
        let dropped = || context.input(|it| it.raw.dropped_files.first()?.web_file().cloned());
        if let Some(file) = picked.or_else(dropped) {
            let arrived = self.arrived.clone();
            spawn_local(async move {
                let bytes = read(&file).await;
                arrived.replace(Some((file.name(), bytes)));
            });
        }
        self.arrived.take()
    }
}

async fn read(file: &File) -> Result<Vec<u8>, String> {
    if file.size() > MAX_FILE_BYTES as f64 {
        return Err(too_big());
    }
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| "it cannot be read")?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
