//! Shares the window out, from a phone's to a desktop's.

use eframe::egui::{Frame, Label, Margin, Panel, Rect, RichText, Ui, UiBuilder, pos2, vec2};

use crate::games::{Controls, Playable};
use crate::theme;

const GAP: f32 = 12.0;
const PANEL_WIDTH: f32 = 290.0;
/// A line of the text on how to play, which takes two in a narrow window.
const LINE_HEIGHT: f32 = 16.0;
const CAPTION_HEIGHT: f32 = 22.0;

pub struct Layout {
    pub view: Rect,
    pub controls: Rect,
    /// The link and the graphs.
    pub panel: Rect,
    /// The opponent's view and the journal. Without this they go at the end of the panel.
    pub aside: Option<[Rect; 2]>,
}

impl Layout {
    pub fn new<G: Playable>(area: Rect, has_opponent: bool) -> Self {
        let aspect = G::ASPECT;
        let controls_height = |width: f32| {
            G::Controls::HEIGHT + 8.0 + LINE_HEIGHT * if width < 560.0 { 2.0 } else { 1.0 }
        };
        if area.height() > area.width() {
            let width = area.width() - GAP;
            let height = (width / aspect.min(1.5)).min(area.height() * 0.6);
            let view = Rect::from_min_size(area.min + vec2(GAP, GAP) / 2.0, vec2(width, height));
            let controls = under(view, controls_height(width) + 8.0);
            return Self { view, controls, panel: area.with_min_y(controls.bottom()), aside: None };
        }
        let (stage, panel) =
            area.split_left_right_at_x(area.right() - PANEL_WIDTH.min(area.width() / 2.0));
        let (mut main, mut aside) = (stage.shrink(GAP), None);
        if has_opponent && main.width() > 760.0 && main.height() > 540.0 {
            let rest;
            if aspect > main.aspect_ratio() {
                let height = (main.height() * 0.28).round();
                (main, rest) = main.split_top_bottom_at_y(main.bottom() - height);
                main.max.y -= GAP;
                let (opponent, journal) =
                    rest.split_left_right_at_x(rest.left() + (height - CAPTION_HEIGHT) * aspect);
                aside = Some([opponent, journal.with_min_x(journal.left() + 2.0 * GAP)]);
            } else {
                let width = (main.width() * 0.32).round();
                (main, rest) = main.split_left_right_at_x(main.right() - width);
                main.max.x -= GAP;
                let (opponent, journal) =
                    rest.split_top_bottom_at_y(rest.top() + CAPTION_HEIGHT + width / aspect);
                aside = Some([opponent, journal.with_min_y(journal.top() + 1.5 * GAP)]);
            }
        }
        let controls = controls_height(main.width());
        let view = main.with_max_y((main.bottom() - controls - GAP).max(main.top() + 1.0));
        Self { view, controls: under(view, controls), panel, aside }
    }
}

fn under(view: Rect, height: f32) -> Rect {
    Rect::from_min_size(pos2(view.left(), view.bottom() + 8.0), vec2(view.width(), height))
}

/// Lays `contents` out in `rect`.
pub fn within<T>(ui: &mut Ui, rect: Rect, contents: impl FnOnce(&mut Ui) -> T) -> T {
    contents(&mut ui.new_child(UiBuilder::new().max_rect(rect)))
}

/// The look of a strip along the window's edge.
pub fn bar() -> Frame {
    Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(12, 8))
}

/// Shows the strip along the top. Returns whether the player wants the menu.
pub fn title_bar(ui: &mut Ui, title: &str, note: &str) -> bool {
    let row = |ui: &mut Ui| {
        let is_leaving = ui.button("Menu").clicked();
        ui.label(RichText::new(title).size(19.0).strong());
        ui.add(Label::new(RichText::new(note).color(theme::MUTED)).truncate());
        is_leaving
    };
    Panel::top("title").frame(bar()).show(ui, |ui| ui.horizontal(row).inner).inner
}
