//! Two apps on `bevy_ggrs`, at its cheapest: components saved by `Copy`, and no checksums of them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_ggrs::ggrs::{Message, NonBlockingSocket};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers, RollbackFrameCount};

use crate::Side;
use crate::game::*;

type Config = GgrsConfig<u8, usize>;

#[derive(Default)]
struct Network {
    frame: u32,
    /// What is on its way to each player, and the frame in which it arrives.
    queues: [VecDeque<(u32, Message)>; 2],
}

struct Socket {
    player: usize,
    network: Arc<Mutex<Network>>,
}

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let mut network = self.network.lock().expect("nothing has panicked");
        let arrival = network.frame + LATENCY_FRAMES;
        network.queues[to].push_back((arrival, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut network = self.network.lock().expect("nothing has panicked");
        let (now, queue) = (network.frame, &mut network.queues[self.player]);
        let arrived = std::iter::from_fn(|| queue.pop_front_if(|(arrival, _)| *arrival <= now));
        arrived.map(|(_, message)| (1 - self.player, message)).collect()
    }
}

fn read_inputs(mut commands: Commands, local: Res<LocalPlayers>, frame: Res<RollbackFrameCount>) {
    let inputs = local.0.iter().map(|&player| (player, input(player, frame.0 as u32)));
    commands.insert_resource(LocalInputs::<Config>(inputs.collect()));
}

fn advance(mut units: Units, inputs: Res<PlayerInputs<Config>>, frame: Res<RollbackFrameCount>) {
    step(&mut units, frame.0 as u32, Held([inputs[0].0, inputs[1].0]));
}

pub struct Peer {
    network: Arc<Mutex<Network>>,
    apps: [App; 2],
}

impl Peer {
    pub fn new(sparse_saving: bool) -> Self {
        let network = Arc::<Mutex<Network>>::default();
        let apps = [0, 1].map(|player| {
            let session = (SessionBuilder::<Config>::new().with_sparse_saving_mode(sparse_saving))
                .add_player(PlayerType::Local, player)
                .and_then(|it| it.add_player(PlayerType::Remote(1 - player), 1 - player))
                .and_then(|it| it.start_p2p_session(Socket { player, network: network.clone() }))
                .expect("the players are good");
            let mut app = App::new();
            app.add_plugins((TimePlugin, GgrsPlugin::<Config>::default()))
                .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
                .insert_resource(Session::P2P(session))
                .rollback_component_with_copy::<Position>()
                .rollback_component_with_copy::<Velocity>()
                .rollback_component_with_copy::<Health>()
                .rollback_component_with_copy::<Target>()
                .rollback_component_with_copy::<Cooldown>()
                .rollback_component_with_copy::<Inventory>()
                .add_systems(ReadInputs, read_inputs)
                .add_systems(GgrsSchedule, advance);
            (0..ENTITIES).for_each(|number| _ = app.world_mut().spawn((Rollback, unit(number))));
            app
        });
        Self { network, apps }
    }
}

impl Side for Peer {
    fn run_frame(&mut self) {
        self.network.lock().expect("nothing has panicked").frame += 1;
        self.apps.iter_mut().for_each(App::update);
    }

    fn ticks(&self) -> u32 {
        self.apps.iter().map(|app| app.world().resource::<RollbackFrameCount>().0 as u32).sum()
    }

    fn worlds(&mut self) -> [&mut World; 2] {
        self.apps.each_mut().map(App::world_mut)
    }
}
