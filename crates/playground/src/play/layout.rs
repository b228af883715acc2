//! Shares the window out, from a phone's to a desktop's.

use eframe::egui::{Frame, Label, Margin, Panel, Rect, RichText, Sides, Ui, UiBuilder, pos2, vec2};

use crate::theme;

const GAP: f32 = 12.0;
const PANEL_WIDTH: f32 = 290.0;
const CAPTION_HEIGHT: f32 = 22.0;
/// In less height than this, as on a phone that is held sideways, the toolbar stands beside the game.
const LOW: f32 = 420.0;

pub struct Layout {
    pub view: Rect,
    pub toolbar: Rect,
    /// The link and the graphs.
    pub panel: Rect,
    /// The opponent's view and the journal. Without this they go at the end of the panel.
    pub aside: Option<[Rect; 2]>,
}

impl Layout {
    /// `aspect` is the game's width over its height, and `toolbar` the height of its buttons.
    pub fn new(area: Rect, aspect: f32, toolbar: f32, has_opponent: bool) -> Self {
        if area.height() > area.width() {
            let width = area.width() - GAP;
            let height = (width / aspect.min(1.5)).min(area.height() * 0.6);
            let view = Rect::from_min_size(area.min + vec2(GAP, GAP) / 2.0, vec2(width, height));
            let toolbar = under(view, toolbar + 8.0);
            return Self { view, toolbar, panel: area.with_min_y(toolbar.bottom()), aside: None };
        }
        let (stage, panel) =
            area.split_left_right_at_x(area.right() - PANEL_WIDTH.min(area.width() / 2.0));
        if area.height() < LOW {
            let toolbar =
                under(panel.with_max_y(panel.top()).with_max_x(panel.right() - 6.0), toolbar + 8.0);
            let (view, panel) = (stage.shrink(GAP / 2.0), panel.with_min_y(toolbar.bottom()));
            return Self { view, toolbar, panel, aside: None };
        }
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
        let view = main.with_max_y((main.bottom() - toolbar - 8.0).max(main.top() + 1.0));
        Self { view, toolbar: under(view, toolbar), panel, aside }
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

/// Shows the strip along the top. Returns whether the player wants the menu, and the `other` button.
pub fn title_bar(ui: &mut Ui, title: &str, note: &str, other: Option<&str>) -> [bool; 2] {
    let left = |ui: &mut Ui| {
        let wants_menu = theme::button(ui, "Menu");
        if ui.available_width() > 260.0 {
            ui.label(RichText::new(title).size(19.0).strong());
        }
        ui.add(Label::new(RichText::new(note).color(theme::MUTED)).truncate());
        wants_menu
    };
    let right = |ui: &mut Ui| other.is_some_and(|text| theme::button(ui, text));
    let row = |ui: &mut Ui| Sides::new().shrink_left().truncate().show(ui, left, right);
    Panel::top("title").frame(bar()).show(ui, row).inner.into()
}
