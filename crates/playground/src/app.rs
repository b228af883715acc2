//! Which screen is open, and how one leads to another.

use duel::Duel;
use eframe::egui::{Context, Event, Key, RawInput, Ui, Visuals};
use frontier::Frontier;
use outposts::Outposts;
use web_time::Instant;

use crate::games::{GameKind, Playable};
use crate::invitation::Invitation;
use crate::menu::Menu;
use crate::platform::{self, Files};
use crate::play::{Local, Online, Play};
use crate::replay::Theatre;
use crate::screen::{Route, Screen};
use crate::theme;
use crate::training::Dojo;

impl Route {
    pub fn open(self) -> Result<Box<dyn Screen>, String> {
        let game = match &self {
            Self::Menu | Self::Training => GameKind::Duel,
            Self::Local { terms, .. } | Self::Online(Invitation { terms, .. }) => terms.game,
            Self::Replay(replay) => replay.game_name().parse()?,
        };
        match game {
            GameKind::Outposts => self.open_for::<Outposts>(),
            GameKind::Frontier => self.open_for::<Frontier>(),
            GameKind::Duel => self.open_for::<Duel>(),
        }
    }

    fn open_for<G: Playable>(self) -> Result<Box<dyn Screen>, String> {
        Ok(match self {
            Self::Menu => Box::new(Menu::new(None)),
            Self::Local { terms, is_lockstep } => {
                Box::new(Play::new(Local::<G>::start(terms, is_lockstep)?))
            }
            Self::Online(invitation) => Box::new(Play::new(Online::<G>::join(invitation)?)),
            Self::Training => Box::new(Dojo::open()?),
            Self::Replay(replay) => Box::new(Theatre::<G>::new(*replay)?),
        })
    }
}

pub struct App {
    screen: Box<dyn Screen>,
    files: Files,
    advanced_at: Instant,
}

impl App {
    pub fn new(context: &Context, screen: Box<dyn Screen>) -> Self {
        theme::install(context);
        Self { screen, files: Files::default(), advanced_at: Instant::now() }
    }
}

/// The screen that `route` leads to, or else the menu with the reason why not.
pub fn open_or_explain(route: Result<Route, String>) -> Box<dyn Screen> {
    route.and_then(Route::open).unwrap_or_else(|problem| Box::new(Menu::new(Some(problem))))
}

impl eframe::App for App {
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        let before = std::mem::replace(&mut self.advanced_at, Instant::now());
        self.screen.advance(self.advanced_at - before);
        platform::publish(self.screen.report());
        context.request_repaint();
    }

    /// Tab would give a button the keyboard, and the next Space would press that.
    fn raw_input_hook(&mut self, context: &Context, input: &mut RawInput) {
        if self.screen.takes_keys() {
            input.events.retain(|event| !matches!(event, Event::Key { key: Key::Tab, .. }));
            context.memory_mut(|memory| memory.stop_text_input());
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Some(route) = self.screen.show(ui, &mut self.files) {
            self.screen = open_or_explain(Ok(route));
        }
        platform::publish(vec![("buttons", theme::take_buttons(ui.ctx()))]);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        // A page cannot block, and keeps its seat for a reload.
        if cfg!(not(target_arch = "wasm32")) {
            self.screen.close();
        }
    }

    fn clear_color(&self, _: &Visuals) -> [f32; 4] {
        theme::BACKDROP.to_normalized_gamma_f32()
    }
}
