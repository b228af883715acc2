//! The terrain and the fog, each as a picture with one pixel for a tile.

use eframe::egui::{Color32, ColorImage, Painter, Pos2, Rect, TextureHandle, TextureOptions, pos2};
use frontier::World;
use tickloom::PlayerId;
use tickloom_nav::{Terrain, Tile};

use super::camera::Camera;
use crate::{paint, theme};

const GRASS: [Color32; 2] = [Color32::from_rgb(40, 62, 48), Color32::from_rgb(44, 68, 51)];
const WATER: Color32 = Color32::from_rgb(26, 62, 96);
const ROCK: [Color32; 2] = [Color32::from_rgb(84, 90, 100), Color32::from_rgb(98, 104, 114)];
/// The fog changes no faster than this, in seconds.
const FOG_AGE: f32 = 0.2;

#[derive(Default)]
pub struct Ground {
    terrain: Option<TextureHandle>,
    fog: Option<(TextureHandle, f32)>,
}

impl Ground {
    pub fn renew(&mut self, painter: &Painter, world: &World, me: Option<PlayerId>, time: f32) {
        let load = |options, color: &dyn Fn(Tile) -> Color32| {
            painter.ctx().load_texture("ground", picture(&world.terrain, color), options)
        };
        // Buildings block their tiles as water does, but they come and go.
        self.terrain.get_or_insert_with(|| {
            let mut bare = world.terrain.clone();
            bare.restore(bare.area());
            load(TextureOptions::NEAREST, &|tile| color_of(&bare, tile))
        });
        if let Some(fog) = me.map(|me| world.fog(me))
            && self.fog.as_ref().is_none_or(|(_, made_at)| time >= made_at + FOG_AGE)
        {
            let shade = |tile| match (fog.is_visible(tile), fog.is_explored(tile)) {
                (true, _) => Color32::TRANSPARENT,
                (_, true) => theme::BACKDROP.gamma_multiply(0.45),
                _ => theme::BACKDROP.gamma_multiply(0.8),
            };
            self.fog = Some((load(TextureOptions::LINEAR, &shade), time));
        }
    }

    pub fn draw(&self, painter: &Painter, camera: &Camera, terrain: &Terrain) {
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        for picture in self.terrain.iter().chain(self.fog.iter().map(|(fog, _)| fog)) {
            painter.image(picture.id(), camera.place_area(terrain.area()), whole, Color32::WHITE);
        }
    }
}

fn picture(terrain: &Terrain, color: &dyn Fn(Tile) -> Color32) -> ColorImage {
    let (width, height) = (terrain.width(), terrain.height());
    let tiles = (0..height).flat_map(|y| (0..width).map(move |x| Tile::new(x, y)));
    ColorImage::new([width.into(), height.into()], tiles.map(color).collect())
}

fn color_of(terrain: &Terrain, tile: Tile) -> Color32 {
    let (ground, luck) =
        (terrain.ground(tile), paint::noise(u32::from(tile.x) << 16 | u32::from(tile.y)));
    match (ground.is_passable(), ground.is_opaque) {
        (true, _) => GRASS[0].lerp_to_gamma(GRASS[1], luck),
        (_, true) => ROCK[0].lerp_to_gamma(ROCK[1], luck),
        _ => WATER,
    }
}
