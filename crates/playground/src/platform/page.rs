//! The browser page: its files and its address bar.

use std::cell::RefCell;
use std::rc::Rc;

use eframe::egui::{Context, Ui};
use wasm_bindgen::prelude::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::js_sys::{Array, Math, Uint8Array};
use web_sys::{Blob, Element, File, HtmlAnchorElement, HtmlInputElement, Url, Window};

use super::{MAX_FILE_BYTES, Opened, Report, too_big};

/// The ids of elements in `index.html`.
pub const CANVAS: &str = "playground";
const FILE_INPUT: &str = "replay";
const DOWNLOAD: &str = "download";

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

/// Has the address bar, and so a reload, lead to the room at `url`, or else to the menu.
pub fn show_address(url: Option<&str>) {
    let address = url.map_or_else(own_address, link_to);
    window()
        .history()
        .and_then(|it| it.replace_state_with_url(&JsValue::NULL, "", Some(&address)))
        .ok();
}

/// Mirrors a screen's facts as `data-` attributes of the canvas, whose pixels no script can read.
pub fn publish(report: Report) {
    let canvas = element(CANVAS);
    for (name, value) in report {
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

/// Hands a replay to the browser's downloads, and says so.
pub fn save_replay(game: &str, file: &[u8]) -> Result<String, String> {
    let (name, link) =
        (format!("{game}.tkr"), element(DOWNLOAD).unchecked_into::<HtmlAnchorElement>());
    let url = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(file)))
        .and_then(|blob| Url::create_object_url_with_blob(&blob))
        .map_err(|_| "the browser has no room for it")?;
    Url::revoke_object_url(&link.href()).ok();
    link.set_href(&url);
    link.set_download(&name);
    link.click();
    Ok(format!("It is among your downloads, as {name}."))
}

async fn read(file: &File) -> Result<Vec<u8>, String> {
    if file.size() > MAX_FILE_BYTES as f64 {
        return Err(too_big());
    }
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| "it cannot be read")?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
