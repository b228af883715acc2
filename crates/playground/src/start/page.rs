//! Starts the playground on a page's canvas.

use std::process::ExitCode;

use wasm_bindgen::prelude::{Closure, JsCast};
use wasm_bindgen_futures::spawn_local;

use crate::app::{self, App};
use crate::games::Terms;
use crate::invitation::Invitation;
use crate::platform::{CANVAS, element, luck, window};
use crate::screen::Route;

/// The id of an element in `index.html`.
const SPLASH: &str = "splash";

pub fn run() -> ExitCode {
    // Following another link to this page changes only the part after the `#`, and loads nothing.
    let reload = Closure::<dyn Fn()>::new(|| drop(window().location().reload()));
    window().set_onhashchange(Some(reload.into_js_value().unchecked_ref()));

    let link = window().location().hash().unwrap_or_default();
    let route = match link.as_str() {
        "" => Ok(Route::Menu),
        link => Invitation::parse(link, Terms::default(), luck()).map(Route::Online),
    };
    spawn_local(async {
        let create: eframe::AppCreator<'_> =
            Box::new(|it| Ok(Box::new(App::new(&it.egui_ctx, app::open_or_explain(route)))));
        let (canvas, options) = (element(CANVAS).unchecked_into(), eframe::WebOptions::default());
        match eframe::WebRunner::new().start(canvas, options, create).await {
            Ok(()) => element(SPLASH).remove(),
            Err(error) => element(SPLASH)
                .set_text_content(Some(&format!("The playground needs WebGL: {error:?}"))),
        }
    });
    ExitCode::SUCCESS
}
