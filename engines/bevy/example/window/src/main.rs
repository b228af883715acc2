//! Comets in a window: `comets-window` to practise alone, `comets-window URL NAME` to play online.

use std::error::Error;
use std::fmt::Write;

use bevy::prelude::*;
use bevy_tickloom::prelude::*;
use comets::{Boom, Bullet, Comet, Comets, Controls, MAX_PLAYERS, SKY, Scores, Shield, Ship};

type Match = Session<Comets>;

fn main() -> Result<AppExit, Box<dyn Error>> {
    let seed = std::process::id().into();
    let session = match &std::env::args().collect::<Vec<_>>()[1..] {
        [] => Session::offline(Comets, Setup::new(seed, 1))?,
        [url, name] => {
            let kind = |seat| if seat < 2 { SeatKind::Required } else { SeatKind::DropIn };
            let seats = (0..MAX_PLAYERS as u8).map(|seat| Seat::new(seat).with_kind(kind(seat)));
            let join = Join::player().room("comets").name(name).lobby();
            Session::connect(Comets, url, join.or_create(Setup::from_seats(seed, seats)))?
        }
        _ => return Err("usage: comets-window [URL NAME]".into()),
    };
    let window = Window { title: "Comets".into(), resolution: SKY.as_uvec2().into(), ..default() };
    Ok(App::new()
        .add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins(TickloomPlugin::<Comets>::default())
        .insert_resource(session)
        .insert_resource(ClearColor(Color::srgb(0.02, 0.02, 0.06)))
        .add_systems(Startup, set_stage)
        .add_systems(GiveCommands, (steer.run_if(in_state(MatchPhase::Playing)), agree))
        .add_systems(Update, (dress, show_flame_and_shield, explode, fade, caption))
        .add_systems(Last, leave.run_if(on_message::<AppExit>))
        .run())
}

#[derive(Component)]
enum Ornament {
    Flame,
    Shield,
}

#[derive(Component)]
struct Spark(Vec2);

fn colour(player: PlayerId) -> Color {
    Color::hsl((190.0 + 137.0 * f32::from(player.get())) % 360.0, 0.9, 0.65)
}

fn set_stage(mut commands: Commands) {
    let scaling_mode = bevy::camera::ScalingMode::AutoMin { min_width: SKY.x, min_height: SKY.y };
    let projection =
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_2d() };
    commands.spawn((Camera2d, Projection::from(projection), Msaa::Off));
    let corner = Transform::from_xyz(16.0 - SKY.x / 2.0, SKY.y / 2.0 - 12.0, 9.0);
    commands.spawn((Text2d::default(), bevy::sprite::Anchor::TOP_LEFT, corner));
    let mut rng = Rng::new(1);
    for _ in 0..120 {
        let at = (Vec2::new(rng.f32(), rng.f32()) - 0.5) * SKY;
        let star = Sprite::from_color(Color::WHITE.with_alpha(rng.f32() * 0.5), Vec2::splat(2.0));
        commands.spawn((star, Transform::from_translation(at.extend(-9.0))));
    }
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut session: ResMut<Match>, mut sent: Local<Controls>) {
    let controls = Controls {
        turn: i8::from(keys.pressed(KeyCode::ArrowLeft))
            - i8::from(keys.pressed(KeyCode::ArrowRight)),
        thrust: keys.pressed(KeyCode::ArrowUp),
        fire: keys.pressed(KeyCode::Space),
    };
    if controls != *sent && session.submit(controls).is_ok() {
        *sent = controls;
    }
}

fn agree(
    keys: Res<ButtonInput<KeyCode>>,
    phase: Res<State<MatchPhase>>,
    mut session: ResMut<Match>,
) {
    let result = match phase.get() {
        MatchPhase::Lobby if keys.just_pressed(KeyCode::Enter) => session.set_ready(true),
        MatchPhase::Ended if keys.just_pressed(KeyCode::Enter) => session.rematch(),
        _ => Ok(()),
    };
    result.unwrap_or_else(|error| warn!("{error}"));
}

fn leave(world: &mut World) {
    world.remove_resource::<Match>().map(Session::close);
}

/// Gives each new view its looks. That happens once, whatever rollbacks do to the entity.
fn dress(
    mut commands: Commands,
    ships: Query<(Entity, &Ship), Added<Ship>>,
    bullets: Query<(Entity, &Bullet), Added<Bullet>>,
    comets: Query<(Entity, &Comet), Changed<Comet>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
) {
    let mut shape = |mesh: Mesh, colour: Color| {
        (Mesh2d(meshes.add(mesh)), MeshMaterial2d(materials.add(colour)))
    };
    for (view, ship) in &ships {
        let hull = Triangle2d::new(vec2(18.0, 0.0), vec2(-11.0, 11.0), vec2(-11.0, -11.0));
        let flame = Triangle2d::new(vec2(-12.0, -6.0), vec2(-12.0, 6.0), vec2(-28.0, 0.0));
        commands.entity(view).insert((
            shape(hull.into(), colour(ship.player)),
            children![
                (Ornament::Flame, shape(flame.into(), Color::srgb(1.0, 0.7, 0.2))),
                (Ornament::Shield, shape(Annulus::new(24.0, 26.0).into(), colour(ship.player))),
            ],
        ));
    }
    for (view, bullet) in &bullets {
        commands.entity(view).insert(Sprite::from_color(colour(bullet.player), vec2(10.0, 3.0)));
    }
    for (view, &Comet(radius)) in &comets {
        let rock = RegularPolygon::new(radius, 5 + radius as u32 / 11);
        commands.entity(view).insert(shape(rock.into(), Color::srgb(0.42, 0.40, 0.46)));
    }
}

fn show_flame_and_shield(
    ships: Query<(&Ship, Has<Shield>)>,
    mut ornaments: Query<(&Ornament, &ChildOf, &mut Visibility)>,
) {
    for (ornament, view, mut visibility) in &mut ornaments {
        let Ok((ship, has_shield)) = ships.get(view.parent()) else { continue };
        let shows = if let Ornament::Flame = ornament { ship.controls.thrust } else { has_shield };
        visibility.set_if_neq(if shows { Visibility::Inherited } else { Visibility::Hidden });
    }
}

fn explode(mut commands: Commands, mut booms: MessageReader<SimEvent<Boom>>) {
    for boom in booms.read().filter(|boom| boom.stage == EventStage::Predicted) {
        let (Boom(at, radius), mut rng) = (&boom.value, Rng::new(boom.id.get()));
        for _ in 0..*radius as u32 / 2 {
            commands.spawn((
                Spark(Vec2::from_angle(rng.f32() * 6.3) * (40.0 + rng.f32() * radius * 4.0)),
                Sprite::from_color(Color::srgb(1.0, 0.5 + rng.f32() / 2.0, 0.3), Vec2::splat(4.0)),
                Transform::from_translation(at.extend(1.0)),
            ));
        }
    }
}

fn fade(mut commands: Commands, time: Res<Time>, sparks: Query<(Entity, &Spark, &mut Transform)>) {
    for (entity, Spark(velocity), mut transform) in sparks {
        transform.translation += velocity.extend(0.0) * time.delta_secs();
        transform.scale -= 1.5 * time.delta_secs();
        if transform.scale.x <= 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

fn caption(
    session: If<Res<Match>>,
    (phase, lobby): (Res<State<MatchPhase>>, Res<Lobby>),
    scores: Option<Res<Scores>>,
    mut text: Single<&mut Text2d>,
) -> Result {
    let last_tick = session.rules().and_then(|rules| rules.last_tick).unwrap_or_default();
    let mut lines = match phase.get() {
        MatchPhase::Lobby => "COMETS\nArrows fly, space fires. Enter when ready.".into(),
        MatchPhase::Playing => format!("{} s", last_tick.since(session.tick()) / 60),
        MatchPhase::Ended if session.can_rematch() => "Time! Enter to play again.".into(),
        _ => session.status().to_string(),
    };
    for player in &lobby.participants {
        let standing = match (&scores, player.seats.first()) {
            (Some(scores), Some(seat)) => scores.0[seat.index()].to_string(),
            _ => (if player.is_ready { "ready" } else { "not ready" }).into(),
        };
        let marker = if player.seats == session.players() { '>' } else { ' ' };
        write!(lines, "\n{marker} {:12.12} {standing}", player.name)?;
    }
    text.reborrow().map_unchanged(|text| &mut text.0).set_if_neq(lines);
    Ok(())
}
