//! Shows how the link to each other player stands, as a fighting game does.

use eframe::egui::{RichText, Sides, Ui};
use tickloom::{Client, Game};

use crate::theme;

/// A name on the left, and its figure on the right.
pub fn row(ui: &mut Ui, name: String, value: RichText) {
    Sides::new().height(16.0).show(ui, |ui| ui.weak(name), |ui| ui.label(value));
}

pub fn show<G: Game>(ui: &mut Ui, client: &Client<G>) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 3.0;
        row(ui, "Input delay".into(), format!("{} ticks", client.stats().input_delay).into());
        for peer in client.peers() {
            let name = theme::names(peer.seats.iter());
            let (ping, jitter) = (peer.round_trip.as_millis(), peer.jitter.as_millis());
            let way = if peer.is_direct { "direct" } else { "relayed" };
            let trouble = if !client.is_connected() && !peer.is_direct {
                Some("no link")
            } else if client.absences().any(|(seat, _)| peer.seats.contains(seat)) {
                Some("away")
            } else {
                (peer.has_hiccup || client.stats().has_hiccup).then_some("hiccup")
            };
            let link = match trouble {
                Some(word) => RichText::new(word).color(theme::WARNING),
                None => format!("{ping} ±{jitter} ms, {way}").into(),
            };
            row(ui, format!("Ping to {name}"), link);
            row(ui, format!("Ticks ahead of {name}"), format!("{:+.1}", peer.advantage).into());
        }
    });
}
