//! The colours, the look of the widgets, and how each seat is told from the others.

use eframe::egui::{self, Button, Color32, Context, FontId, Frame, Response, RichText, Stroke};
use eframe::egui::{Id, Pos2, TextStyle, Theme, Ui, vec2};
use tickloom::PlayerId;

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub const BACKDROP: Color32 = rgb(0x0b_0f17);
pub const PANEL: Color32 = rgb(0x13_1a26);
pub const RAISED: Color32 = rgb(0x22_2c3e);
pub const TEXT: Color32 = rgb(0xe8_edf5);
pub const MUTED: Color32 = rgb(0x9b_a8bd);
pub const ACCENT: Color32 = rgb(0x56_b4e9);
pub const GOOD: Color32 = rgb(0x4f_d6a5);
pub const WARNING: Color32 = rgb(0xf5_c451);
pub const DANGER: Color32 = rgb(0xff_7b66);
pub const NEUTRAL: Color32 = rgb(0x7d_8794);

/// What marks a seat: a colour, and a shape for when the colour is not enough.
#[derive(Clone, Copy)]
pub struct Livery {
    pub name: &'static str,
    pub color: Color32,
    /// Its emblem is a regular polygon with this many corners, turned by this share of a side.
    pub emblem: (usize, f32),
}

/// After Okabe and Ito's palette for colour-blind readers, with the most distinct pair first.
const LIVERIES: [Livery; 8] = [
    Livery { name: "Blue", color: rgb(0x56_b4e9), emblem: (6, 0.0) },
    Livery { name: "Orange", color: rgb(0xe6_9f00), emblem: (4, 0.0) },
    Livery { name: "Pink", color: rgb(0xcc_79a7), emblem: (3, 0.0) },
    Livery { name: "Green", color: rgb(0x00_9e73), emblem: (4, 0.5) },
    Livery { name: "Yellow", color: rgb(0xf0_e442), emblem: (5, 0.0) },
    Livery { name: "Red", color: rgb(0xd5_5e00), emblem: (3, 0.5) },
    Livery { name: "Navy", color: rgb(0x00_72b2), emblem: (5, 0.5) },
    Livery { name: "White", color: rgb(0xf4_f4f4), emblem: (6, 0.5) },
];

pub fn livery(player: PlayerId) -> Livery {
    LIVERIES[player.index() % LIVERIES.len()]
}

/// Names some players, as in "Blue, Pink".
pub fn names(players: impl Iterator<Item = PlayerId>) -> String {
    players.map(|player| livery(player).name).collect::<Vec<_>>().join(", ")
}

pub fn install(context: &Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Body, FontId::proportional(14.0)),
            (TextStyle::Button, FontId::proportional(14.0)),
            (TextStyle::Heading, FontId::proportional(22.0)),
            (TextStyle::Monospace, FontId::monospace(11.5)),
        ]);
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 8.0);
        style.spacing.button_padding = vec2(11.0, 6.0);
        style.spacing.interact_size.y = 28.0;
        style.spacing.slider_rail_height = 5.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
        (visuals.extreme_bg_color, visuals.weak_text_color) = (BACKDROP, Some(MUTED));
        visuals.selection.bg_fill = rgb(0x23_6089);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Circle;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = RAISED;
        for (widget, fill) in [
            (&mut widgets.inactive, RAISED),
            (&mut widgets.hovered, rgb(0x2f_3d55)),
            (&mut widgets.active, rgb(0x3b_4d6b)),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, TEXT);
            (widget.corner_radius, widget.expansion) = (6.into(), 0.0);
        }
    });
}

/// A box for things that belong together.
pub fn card() -> Frame {
    Frame::new().fill(PANEL).stroke(Stroke::new(1.0, RAISED)).corner_radius(10).inner_margin(14)
}

/// The button that most people will want.
pub fn main_button(ui: &mut Ui, text: &str) -> Response {
    let button = Button::new(RichText::new(text).color(Color32::WHITE)).fill(rgb(0x1c_74b0));
    noted(ui.add(button), text)
}

/// Any other button. Returns whether it was clicked.
pub fn button(ui: &mut Ui, text: &str) -> bool {
    noted(ui.button(text), text).clicked()
}

fn noted(button: Response, text: &str) -> Response {
    let Pos2 { x, y } = button.rect.center();
    let note = format!("{text}@{x:.0},{y:.0};");
    button.ctx.data_mut(|data| *data.get_temp_mut_or_default::<String>(Id::NULL) += &note);
    button
}

/// Where this frame's buttons are, like `Menu@40,22;Help@900,22;`.
pub fn take_buttons(context: &Context) -> String {
    context.data_mut(|data| data.remove_temp(Id::NULL)).unwrap_or_default()
}

/// A time like "9:05".
pub fn clock(seconds: u32) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// The small heading of a group of controls.
pub fn caption(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).size(11.0).extra_letter_spacing(1.2).color(MUTED));
}

/// A row of buttons of which one is on. Returns whether another was chosen.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    let before = *value;
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 3.0);
    for (index, &(option, text)) in options.iter().enumerate() {
        if index + 1 == options.len() {
            ui.spacing_mut().item_spacing.x = gap;
        }
        if noted(ui.add(Button::new(text).selected(option == before)), text).clicked() {
            *value = option;
        }
    }
    *value != before
}
