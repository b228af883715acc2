// Gems: ships race to collect what turns up on a small field. The Rust and C games are the same.

using System;
using static Tickloom.Numerics;

namespace Tickloom.Example
{
    public struct Point
    {
        public float X, Y;
    }

    public struct Ship
    {
        public bool IsCrewed;
        public Point Position;
        public float Heading;
        public ushort Speed;
        public uint Score;
    }

    public struct Gem
    {
        public Point Position;
        public byte Value;
    }

    public struct Steer
    {
        public float Heading;
        public ushort Speed;
    }

    public struct Collected
    {
        public byte Player;
        public uint Value;
    }

    public class Gems : Game<Steer, Collected>
    {
        private const float Field = 100f, Reach = 6f;
        private const int MaxSpeed = 200, MaxGems = 12;

        private readonly ValuePart<Rng> rng;
        private readonly ArrayPart<Ship> ships;
        private readonly ArrayPart<Gem> gems;

        public Gems() : base(new GameInfo("gems", 1) { Rules = { LastTick = 180 } })
        {
            rng = AddValue<Rng>("rng");
            ships = AddArray<Ship>("ships");
            gems = AddArray<Gem>("gems");
        }

        public override void Start(State state, Setup setup)
        {
            state.Get(rng) = new Rng(setup.Seed);
            for (int player = 0; player < setup.PlayerCount; player++)
            {
                state.Add(ships, new Ship { Position = Anywhere(ref state.Get(rng)) });
            }
        }

        public override void Step(State state, Step<Steer, Collected> step)
        {
            Span<Ship> fleet = state.Get(ships);
            foreach (var (player, presence) in step.Presences)
            {
                fleet[player].IsCrewed = presence is Presence.Joined or Presence.Back;
            }
            foreach (var (player, steer) in step.Commands)
            {
                // Commands come from other machines: one that makes no sense, or is NaN, does nothing.
                if (Math.Abs(steer.Heading) <= 4f && steer.Speed <= MaxSpeed)
                {
                    (fleet[player].Heading, fleet[player].Speed) = (steer.Heading, steer.Speed);
                }
            }
            if (step.Tick % 5 == 0 && state.Get(gems).Length < MaxGems)
            {
                ref Rng random = ref state.Get(rng);
                state.Add(gems, new Gem { Position = Anywhere(ref random), Value = (byte)(1 + random.Below(5)) });
            }
            for (int player = 0; player < fleet.Length; player++)
            {
                if (fleet[player].IsCrewed)
                {
                    Sail(state, step, player, ref fleet[player]);
                }
            }
            if (step.Tick == step.LastTick)
            {
                Finish(step, fleet);
            }
        }

        /// <summary>Heads for the oldest gem.</summary>
        public Steer? Bot(ReadOnlyState state, int player, ref Rng random)
        {
            if (state.Get(gems).IsEmpty)
            {
                return null;
            }
            Point from = state.Get(ships)[player].Position, to = state.Get(gems)[0].Position;
            return new Steer { Heading = Atan2(to.Y - from.Y, to.X - from.X), Speed = (ushort)(60 + random.Below(120)) };
        }

        protected virtual uint Worth(Gem gem) => gem.Value;

        private static Point Anywhere(ref Rng random) =>
            new Point { X = random.NextFloat() * Field, Y = random.NextFloat() * Field };

        private static float OnField(float coordinate) => Min(Max(coordinate, 0f), Field);

        private static bool IsNear(Point ship, Point gem)
        {
            float x = gem.X - ship.X, y = gem.Y - ship.Y;
            return x * x + y * y < Reach * Reach;
        }

        private static void Finish(Step<Steer, Collected> step, ReadOnlySpan<Ship> fleet)
        {
            var ranks = new byte[fleet.Length];
            for (int player = 0; player < fleet.Length; player++)
            {
                ranks[player] = 1;
                foreach (Ship other in fleet)
                {
                    ranks[player] += (byte)(other.Score > fleet[player].Score ? 1 : 0);
                }
            }
            step.Finish(ranks);
        }

        private void Sail(State state, Step<Steer, Collected> step, int player, ref Ship ship)
        {
            float distance = ship.Speed * step.DeltaTime;
            ship.Position.X = OnField(ship.Position.X + Cos(ship.Heading) * distance);
            ship.Position.Y = OnField(ship.Position.Y + Sin(ship.Heading) * distance);

            Span<Gem> field = state.Get(gems);
            for (int index = 0; index < field.Length; index++)
            {
                if (IsNear(ship.Position, field[index].Position))
                {
                    uint value = Worth(field[index]);
                    ship.Score += value;
                    state.RemoveAt(gems, index);
                    step.Emit(new Collected { Player = (byte)player, Value = value });
                    return;
                }
            }
        }
    }

    /// <summary>Gems with a bug for the sync test to find: its streak is not in the state.</summary>
    public sealed class GemsWithBug : Gems
    {
        private uint streak;

        protected override uint Worth(Gem gem) => gem.Value + streak++;
    }
}
