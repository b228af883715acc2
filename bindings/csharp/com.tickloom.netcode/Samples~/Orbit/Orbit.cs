// Moons circle a planet, and score a point for each lap. No float is in it, so every build can play it together.

using System;

namespace Tickloom.Sample
{
    /// <summary>A command: how hard to thrust from now on, from -100 to 100.</summary>
    public struct Thrust
    {
        public sbyte Percent;
    }

    public struct Moon
    {
        public Fixed Angle, Speed, X, Y;
        public sbyte Thrust;
        public uint Laps;
    }

    public sealed class Orbit : Game<Thrust, None>
    {
        private static readonly Fixed Lap = Fixed.FromRatio(710, 113), Drag = Fixed.FromRatio(19, 20);

        public Orbit() : base(new GameInfo("orbit", 1) { UsesFloats = false, Rules = { LastTick = 180 } }) =>
            Moons = AddArray<Moon>("moons");

        public ArrayPart<Moon> Moons { get; }

        public override void Start(State state, Setup setup)
        {
            foreach (Seat _ in setup.Seats)
            {
                state.Add(Moons, default);
            }
        }

        public override void Step(State state, Step<Thrust, None> step)
        {
            Span<Moon> moons = state.Get(Moons);
            foreach (var (player, thrust) in step.Commands)
            {
                moons[player].Thrust = Math.Clamp(thrust.Percent, (sbyte)-100, (sbyte)100);
            }
            foreach (ref Moon moon in moons)
            {
                moon.Speed = (moon.Speed + Fixed.FromRatio(moon.Thrust, 5000)) * Drag;
                moon.Angle += moon.Speed;
                if (moon.Angle >= Lap)
                {
                    (moon.Angle, moon.Laps) = (moon.Angle - Lap, moon.Laps + 1);
                }
                (moon.X, moon.Y) = (Fixed.Cos(moon.Angle), Fixed.Sin(moon.Angle));
            }
        }
    }
}
