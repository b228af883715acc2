//! The rules of Comets: shoot the comets and each other for two minutes. Nothing here draws.

use std::f32::consts::TAU;
use std::time::Duration;

use bevy::prelude::*;
use bevy_tickloom::prelude::*;
use serde::{Deserialize, Serialize};
use tickloom::Tick;

/// The size of the sky, which wraps around at its edges.
pub const SKY: Vec2 = Vec2::new(960.0, 600.0);
/// The most ships in a match.
pub const MAX_PLAYERS: usize = 6;
const BIG_COMET: f32 = 44.0;

/// The game.
pub struct Comets;

impl SimPlugin for Comets {
    type Command = Controls;
    type Event = Boom;

    fn info(&self) -> GameInfo {
        GameInfo::new("comets", 1).with_tick_rate(60).with_rules(|rules| {
            rules.last_tick = Some(Tick::new(2 * 60 * 60));
            rules.rematch_time = Duration::from_secs(30);
        })
    }

    fn accept(&self, setup: &Setup) -> Result<(), String> {
        let fits = setup.player_count() <= MAX_PLAYERS;
        if fits { Ok(()) } else { Err(format!("it is for up to {MAX_PLAYERS} players")) }
    }

    fn build(&self, sim: &mut SimApp) {
        sim.register_component::<Ship>()
            .register_component::<Shield>()
            .register_component::<Bullet>()
            .register_component::<Comet>()
            .register_hidden_component::<Velocity>()
            .init_resource::<Scores>()
            .register_hidden_resource::<Dice>()
            .add_systems(SimStartup, seed_dice)
            .add_systems(SimUpdate, (board, steer, fly, drift, hit, age, refill, finish));
    }
}

/// What a player holds down. It is sent whenever that changes.
#[derive(State, Serialize, Deserialize, Clone, Copy, Default, PartialEq)]
pub struct Controls {
    /// To the left if it is positive.
    pub turn: i8,
    /// Whether the engine burns.
    pub thrust: bool,
    /// Whether the gun fires.
    pub fire: bool,
}

/// A player's ship. Its id is the root of its seat's number.
#[derive(Component, State, PartialEq)]
pub struct Ship {
    /// Who flies it.
    pub player: PlayerId,
    /// What that player holds down.
    pub controls: Controls,
    heading: f32,
    reload_ticks: u8,
    shots: u32,
}

/// Keeps a new ship from harm, for this many ticks.
#[derive(Component, State, PartialEq)]
pub struct Shield(u8);

/// A shot.
#[derive(Component, State, PartialEq)]
pub struct Bullet {
    /// Who fired it.
    pub player: PlayerId,
    ticks_left: u8,
}

/// A rock of this radius, which splits when it is shot.
#[derive(Component, State, PartialEq)]
pub struct Comet(pub f32);

#[derive(Component, State)]
struct Velocity(Vec2);

/// Each seat's points.
#[derive(Resource, State, Default, PartialEq)]
pub struct Scores(pub [i32; MAX_PLAYERS]);

#[derive(Resource, State)]
struct Dice(Rng);

/// Something of this radius blew up here.
#[derive(Message, Clone, PartialEq)]
pub struct Boom(pub Vec2, pub f32);

fn ship_id(player: PlayerId) -> SimId {
    SimId::root(player.get().into())
}

/// What a ship has when it is new, and again after a crash.
fn launch(player: PlayerId) -> impl Bundle {
    let pad = Vec2::from_angle(TAU * f32::from(player.get()) / MAX_PLAYERS as f32) * 170.0;
    (Transform::from_translation(pad.extend(0.0)), Velocity(Vec2::ZERO), Shield(150))
}

fn comet(at: Vec3, radius: f32, dice: &mut Dice) -> (Comet, Transform, Velocity) {
    let velocity = Vec2::from_angle(dice.0.f32() * TAU) * (130.0 - 2.0 * radius);
    (Comet(radius), Transform::from_translation(at), Velocity(velocity))
}

fn seed_dice(mut commands: Commands, info: Res<MatchInfo>) {
    commands.insert_resource(Dice(Rng::new(info.setup().seed())));
}

fn board(mut commands: Commands, mut news: MessageReader<PlayerPresence>) {
    for &PlayerPresence { player, presence, .. } in news.read() {
        // A seat can be left and taken in one tick, so each change must see the one before.
        commands.queue(move |world: &mut World| {
            match (presence, world.resource::<SimIds>().get(ship_id(player))) {
                (Presence::Joined, None) => {
                    let controls = Controls::default();
                    let ship = Ship { player, controls, heading: 0.0, reload_ticks: 0, shots: 0 };
                    world.spawn((ship_id(player), ship, launch(player)));
                }
                (Presence::Joined | Presence::Away | Presence::Back, _) | (_, None) => {}
                (_, Some(ship)) => _ = world.despawn(ship),
            }
        });
    }
}

fn steer(mut orders: MessageReader<PlayerCommand<Controls>>, mut ships: Query<&mut Ship>) {
    for order in orders.read() {
        if let Some(mut ship) = ships.iter_mut().find(|ship| ship.player == order.player) {
            ship.controls = order.command;
        }
    }
}

fn fly(
    mut commands: Commands,
    time: Res<Time>,
    mut ships: Query<(&SimId, &mut Ship, &mut Transform, &mut Velocity)>,
) {
    for (id, mut ship, mut transform, mut velocity) in &mut ships {
        let turn = f32::from(ship.controls.turn.signum()) * 4.2 * time.delta_secs();
        ship.heading = (ship.heading + turn) % TAU;
        transform.rotation = Quat::from_rotation_z(ship.heading);
        let ahead = Vec2::from_angle(ship.heading);
        let thrust = if ship.controls.thrust { 420.0 } else { 0.0 };
        velocity.0 = (velocity.0 + ahead * thrust * time.delta_secs()) * 0.985;

        ship.reload_ticks = ship.reload_ticks.saturating_sub(1);
        if ship.controls.fire && ship.reload_ticks == 0 {
            commands.spawn((
                id.child(ship.shots),
                Bullet { player: ship.player, ticks_left: 55 },
                transform.with_translation(transform.translation + ahead.extend(0.0) * 18.0),
                Velocity(velocity.0 + ahead * 460.0),
            ));
            (ship.reload_ticks, ship.shots) = (12, ship.shots.wrapping_add(1));
        }
    }
}

fn drift(time: Res<Time>, mut bodies: Query<(&mut Transform, &Velocity)>) {
    for (mut transform, velocity) in &mut bodies {
        let moved = transform.translation.xy() + velocity.0 * time.delta_secs();
        transform.translation = ((moved + SKY / 2.0).rem_euclid(SKY) - SKY / 2.0).extend(0.0);
    }
}

fn hit(
    mut commands: Commands,
    bullets: Query<(Entity, &Bullet, &Transform)>,
    comets: Query<(Entity, &Comet, &Transform)>,
    ships: Query<(Entity, &Ship, &Transform), Without<Shield>>,
    (mut scores, mut dice): (ResMut<Scores>, ResMut<Dice>),
    mut booms: MessageWriter<Boom>,
) {
    let touch = |a: &Transform, b: &Transform, reach| a.translation.distance(b.translation) < reach;
    let mut flying: Vec<_> = bullets.iter().collect();
    for (entity, ship, at) in &ships {
        let shot = flying.iter().position(|it| it.1.player != ship.player && touch(at, it.2, 16.0));
        if let Some((bullet, Bullet { player, .. }, _)) = shot.map(|it| flying.remove(it)) {
            scores.0[player.index()] += 10;
            commands.entity(bullet).despawn();
        } else if comets.iter().any(|(_, comet, rock)| touch(at, rock, comet.0 + 9.0)) {
            scores.0[ship.player.index()] -= 5;
        } else {
            continue;
        }
        booms.write(Boom(at.translation.xy(), 60.0));
        commands.entity(entity).insert(launch(ship.player));
    }
    for (entity, &Comet(radius), at) in &comets {
        let Some(shot) = flying.iter().position(|it| touch(at, it.2, radius)) else { continue };
        let (bullet, Bullet { player, .. }, _) = flying.remove(shot);
        scores.0[player.index()] += 1;
        booms.write(Boom(at.translation.xy(), radius));
        commands.entity(bullet).despawn();
        commands.entity(entity).despawn();
        if radius > BIG_COMET / 3.0 {
            commands.spawn_batch([(); 2].map(|()| comet(at.translation, radius / 2.0, &mut dice)));
        }
    }
}

fn age(
    mut commands: Commands,
    mut bullets: Query<(Entity, &mut Bullet)>,
    mut shields: Query<(Entity, &mut Shield)>,
) {
    for (entity, mut bullet) in &mut bullets {
        match bullet.ticks_left {
            0 => commands.entity(entity).despawn(),
            _ => bullet.ticks_left -= 1,
        }
    }
    for (entity, mut shield) in &mut shields {
        match shield.0 {
            0 => _ = commands.entity(entity).remove::<Shield>(),
            _ => shield.0 -= 1,
        }
    }
}

fn refill(mut commands: Commands, comets: Query<&Comet>, mut dice: ResMut<Dice>) {
    if comets.iter().map(|comet| comet.0).sum::<f32>() < 6.0 * BIG_COMET {
        let edge = Vec3::new((dice.0.f32() - 0.5) * SKY.x, SKY.y / 2.0, 0.0);
        commands.spawn(comet(edge, BIG_COMET, &mut dice));
    }
}

fn finish(
    info: Res<MatchInfo>,
    scores: Res<Scores>,
    ships: Query<&Ship>,
    mut finish: MessageWriter<Finish>,
) {
    if info.is_last_tick() {
        let players = || ships.iter().map(|ship| ship.player);
        let best = players().map(|player| scores.0[player.index()]).max();
        let leaders = players().filter(|player| Some(scores.0[player.index()]) == best);
        finish.write(Finish(Outcome::winners(leaders)));
    }
}

/// A bot that turns to the nearest comet, and mostly fires.
pub fn bot(state: &SimState, player: PlayerId, rng: &mut Rng) -> Option<Controls> {
    let place = |id| Some(state.get::<SimTransform>(id)?.translation.xy());
    let (ship, own) = (state.get::<Ship>(ship_id(player))?, place(ship_id(player))?);
    let ways = state.iter::<Comet>().filter_map(|(id, _)| Some(place(id)? - own));
    let way = ways.min_by(|a, b| a.length().total_cmp(&b.length()))?;
    let turn = Vec2::from_angle(ship.heading).perp_dot(way).signum() as i8;
    Some(Controls { turn, thrust: rng.chance(0.4), fire: rng.chance(0.8) })
}
