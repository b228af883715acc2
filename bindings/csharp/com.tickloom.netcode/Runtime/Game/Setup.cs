// What a match starts from.

using System;
using System.Collections.Generic;
using System.Linq;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Who may take a seat, and when.</summary>
    public enum SeatKind
    {
        /// <summary>The match starts once all such seats are taken.</summary>
        Required,
        /// <summary>A player may drop in at any time.</summary>
        DropIn,
        /// <summary>Nobody can take it: the game plays it inside its step.</summary>
        Unowned,
        /// <summary>Nobody plays it: the game gives it nothing.</summary>
        Closed,
    }

    /// <summary>One place in a match.</summary>
    public sealed class Seat
    {
        private readonly byte[] loadout;

        /// <summary>A seat on a team, with at most 1 KiB of the game's own data, such as a faction.</summary>
        public Seat(byte team, SeatKind kind = SeatKind.Required, ReadOnlySpan<byte> loadout = default) =>
            (Team, Kind, this.loadout) = (team, kind, loadout.ToArray());

        /// <summary>Its team.</summary>
        public byte Team { get; }

        /// <summary>Who may take it.</summary>
        public SeatKind Kind { get; }

        /// <summary>The game's own data for it.</summary>
        public ReadOnlySpan<byte> Loadout => loadout;
    }

    /// <summary>What a match starts from. It is the same on every machine, and changes only in a lobby.</summary>
    public sealed unsafe class Setup
    {
        private readonly byte[] options;

        /// <summary>A match that waits for some players, each on a team of their own.</summary>
        public Setup(ulong seed, byte players, ReadOnlySpan<byte> options = default)
            : this(seed, Enumerable.Range(0, players).Select(team => new Seat((byte)team)), options)
        {
        }

        /// <summary>A match with 1 to 64 seats, and at most 16 KiB of the game's own options.</summary>
        public Setup(ulong seed, IEnumerable<Seat> seats, ReadOnlySpan<byte> options = default) =>
            (Seed, Seats, this.options) = (seed, seats.ToArray(), options.ToArray());

        internal Setup(in NativeSetup native)
            : this(native.Seed, ReadSeats(native), Native.Bytes(native.Options, native.OptionsSize))
        {
        }

        /// <summary>The seed for the game's random numbers.</summary>
        public ulong Seed { get; }

        /// <summary>Every seat, whether or not anyone is in it.</summary>
        public IReadOnlyList<Seat> Seats { get; }

        /// <summary>The number of seats.</summary>
        public int PlayerCount => Seats.Count;

        /// <summary>The game's own options, such as a map and a mode.</summary>
        public ReadOnlySpan<byte> Options => options;

        internal NativeSetup* ToNative(Allocations memory)
        {
            NativeSeat[] seats = Seats.Select(seat => new NativeSeat
            {
                Kind = (uint)seat.Kind,
                Team = seat.Team,
                Loadout = memory.Array(seat.Loadout),
                LoadoutSize = (nuint)seat.Loadout.Length,
            }).ToArray();
            return memory.Value(new NativeSetup
            {
                StructSize = sizeof(NativeSetup),
                PlayerCount = (uint)seats.Length,
                Seed = Seed,
                Seats = memory.Array<NativeSeat>(seats),
                Options = memory.Array(Options),
                OptionsSize = (nuint)options.Length,
            });
        }

        private static IEnumerable<Seat> ReadSeats(in NativeSetup native) =>
            new ReadOnlySpan<NativeSeat>(native.Seats, (int)native.PlayerCount).ToArray()
                .Select(seat => new Seat(seat.Team, (SeatKind)seat.Kind, Native.Bytes(seat.Loadout, seat.LoadoutSize)));
    }
}
