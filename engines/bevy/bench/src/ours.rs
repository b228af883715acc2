//! Two apps on `bevy_tickloom`, with their room in this process. The room's time counts as theirs.

use bevy::prelude::*;
use bevy_tickloom::prelude::*;
use tickloom::check::{LinkProfile, VirtualMatch};
use tickloom::kit::Moment;

use crate::Side;
use crate::game::*;

struct Crowd;

impl SimPlugin for Crowd {
    type Command = u8;
    type Event = NoEvent;

    fn info(&self) -> GameInfo {
        GameInfo::new("crowd", 1).with_tick_rate(60)
    }

    fn build(&self, sim: &mut SimApp) {
        sim.register_component::<Position>()
            .register_component::<Velocity>()
            .register_component::<Health>()
            .register_component::<Target>()
            .register_component::<Cooldown>()
            .register_component::<Inventory>()
            .init_resource::<Held>()
            .add_systems(SimStartup, |mut commands: Commands| {
                commands.spawn_batch((0..ENTITIES).map(unit));
            })
            .add_systems(SimUpdate, advance);
    }
}

fn advance(
    mut units: Units,
    mut orders: MessageReader<PlayerCommand<u8>>,
    mut held: ResMut<Held>,
    info: Res<MatchInfo>,
) {
    orders.read().for_each(|order| held.0[order.player.index()] = order.command);
    step(&mut units, info.tick().get(), *held);
}

pub struct Ours {
    room: VirtualMatch<BevyGame<Crowd>>,
    apps: [App; 2],
    frame: u32,
}

impl Ours {
    pub fn new() -> Self {
        let join = Join::player().or_create(Setup::new(1, 2));
        let mut room =
            VirtualMatch::new(BevyGame::new(Crowd), &join, 1).expect("the terms are good");
        // Half of each player's round trip to the relay lies on the way from one to the other.
        let link = LinkProfile::default().with_round_trip(FRAME * LATENCY_FRAMES);
        let apps = [(); 2].map(|()| {
            room.seat(join.clone(), &link).expect("a seat is free");
            let mut app = App::new();
            app.add_plugins((bevy::time::TimePlugin, TickloomPlugin::<Crowd>::default()));
            app
        });
        Self { room, apps, frame: 0 }
    }
}

impl Side for Ours {
    fn run_frame(&mut self) {
        self.frame += 1;
        self.room.run_until(self.room.now() + FRAME, |_, player, client| {
            if input(player, self.frame) != input(player, self.frame - 1) {
                client.submit(input(player, self.frame)).expect("the match goes on");
            }
            let app = &mut self.apps[player];
            if let Some(state) = client.state() {
                let (moment, confirmed) = (Moment::of(client), client.confirmed_tick());
                bevy_tickloom::show(app.world_mut(), state, moment, confirmed);
            }
            app.update();
        });
    }

    fn ticks(&self) -> u32 {
        (0..2).map(|player| self.room.client(player).tick().get()).sum()
    }

    fn worlds(&mut self) -> [&mut World; 2] {
        self.apps.each_mut().map(App::world_mut)
    }
}
