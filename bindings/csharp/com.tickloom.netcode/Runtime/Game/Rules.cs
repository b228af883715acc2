// How a room runs its match.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Who may change a match's speed.</summary>
    public enum SpeedControl
    {
        /// <summary>Nobody.</summary>
        Nobody,
        /// <summary>The room's owner.</summary>
        Owner,
        /// <summary>Any player.</summary>
        Anyone,
    }

    /// <summary>How a room runs its match. A new one holds the defaults.</summary>
    public sealed class Rules
    {
        internal NativeRules Values;

        /// <summary>The default rules.</summary>
        public unsafe Rules()
        {
            var defaults = new NativeRules { StructSize = sizeof(NativeRules) };
            TickloomException.Check(Native.tickloom_rules_default(&defaults));
            Values = defaults;
        }

        /// <summary>The tick on which the match ends, unless the game ends it before.</summary>
        public uint? LastTick
        {
            get => Values.LastTick == 0 ? null : Values.LastTick;
            set => Values.LastTick = value ?? 0;
        }

        /// <summary>Clients vote on the hash of every tick that is a multiple of this.</summary>
        public uint HashInterval
        {
            get => Values.HashInterval;
            set => Values.HashInterval = value;
        }

        /// <summary>How late a command may arrive and still run on the tick it asked for.</summary>
        public TimeSpan Grace
        {
            get => TimeSpan.FromMilliseconds(Values.GraceMs);
            set => Values.GraceMs = Native.Milliseconds(value);
        }

        /// <summary>In lockstep, how long after it is given a command takes effect.</summary>
        public TimeSpan Turn
        {
            get => TimeSpan.FromMilliseconds(Values.TurnMs);
            set => Values.TurnMs = Native.Milliseconds(value);
        }

        /// <summary>How long the seat of a player who is away is held.</summary>
        public TimeSpan SeatHold
        {
            get => TimeSpan.FromMilliseconds(Values.SeatHoldMs);
            set => Values.SeatHoldMs = Native.Milliseconds(value);
        }

        /// <summary>How long each seat may hold the others up, by pauses and lockstep waits together.</summary>
        public TimeSpan Allowance
        {
            get => TimeSpan.FromMilliseconds(Values.AllowanceMs);
            set => Values.AllowanceMs = Native.Milliseconds(value);
        }

        /// <summary>How far behind the players the relay keeps spectators.</summary>
        public TimeSpan SpectatorDelay
        {
            get => TimeSpan.FromMilliseconds(Values.SpectatorDelayMs);
            set => Values.SpectatorDelayMs = Native.Milliseconds(value);
        }

        /// <summary>How often a player with nothing to say sends a packet.</summary>
        public TimeSpan PromiseInterval
        {
            get => TimeSpan.FromMilliseconds(Values.PromiseIntervalMs);
            set => Values.PromiseIntervalMs = Native.Milliseconds(value);
        }

        /// <summary>How often the relay announces a seal when it has nothing else to send.</summary>
        public TimeSpan SealInterval
        {
            get => TimeSpan.FromMilliseconds(Values.SealIntervalMs);
            set => Values.SealIntervalMs = Native.Milliseconds(value);
        }

        /// <summary>How many extra packets a command may cause before its round trip times out.</summary>
        public byte Repeats
        {
            get => Values.Repeats;
            set => Values.Repeats = value;
        }

        /// <summary>Whether clients run final ticks only, instead of predicting.</summary>
        public bool Lockstep
        {
            get => Values.Lockstep != 0;
            set => Values.Lockstep = Native.Flag(value);
        }

        /// <summary>Whether a referee checks every vote, and not only those with no majority.</summary>
        public bool AlwaysReferee
        {
            get => Values.AlwaysReferee != 0;
            set => Values.AlwaysReferee = Native.Flag(value);
        }

        /// <summary>Whether the last team with a seat wins by forfeit.</summary>
        public bool Forfeit
        {
            get => Values.Forfeit != 0;
            set => Values.Forfeit = Native.Flag(value);
        }

        /// <summary>How long the start waits for all players to load. By default it waits only for those who ask.</summary>
        public TimeSpan? LoadTime
        {
            get => Values.LoadTimeMs == 0 ? null : TimeSpan.FromMilliseconds(Values.LoadTimeMs);
            set => Values.LoadTimeMs = Native.Milliseconds(value ?? TimeSpan.Zero);
        }

        /// <summary>How long the room lives on after the match, for chat and a rematch. Zero allows no rematch.</summary>
        public TimeSpan RematchTime
        {
            get => TimeSpan.FromMilliseconds(Values.RematchTimeMs);
            set => Values.RematchTimeMs = Native.Milliseconds(value);
        }

        /// <summary>How many ticks a player may run past the others' commands before everyone holds.</summary>
        public uint? MaxPrediction
        {
            get => Values.MaxPrediction == 0 ? null : Values.MaxPrediction;
            set => Values.MaxPrediction = value ?? 0;
        }

        /// <summary>Who may change the speed.</summary>
        public SpeedControl SpeedControl
        {
            get => (SpeedControl)Values.SpeedControl;
            set => Values.SpeedControl = (uint)value;
        }

        /// <summary>Whether players can change the setup before the start, which waits until all are ready.</summary>
        public bool Lobby
        {
            get => Values.Lobby != 0;
            set => Values.Lobby = Native.Flag(value);
        }

        /// <summary>Whether a player whose state keeps differing heals for ever, and is not evicted.</summary>
        public bool NeverEvict
        {
            get => Values.NeverEvict != 0;
            set => Values.NeverEvict = Native.Flag(value);
        }

        /// <summary>Whether a lockstep match slows down for a weak machine.</summary>
        public bool AdaptiveSpeed
        {
            get => Values.AdaptiveSpeed != 0;
            set => Values.AdaptiveSpeed = Native.Flag(value);
        }

        /// <summary>Whether a backend can put commands into the log.</summary>
        public bool ServerCommands
        {
            get => Values.ServerCommands != 0;
            set => Values.ServerCommands = Native.Flag(value);
        }

        /// <summary>Whether replays hold the players' names.</summary>
        public bool RecordNames
        {
            get => Values.RecordNames != 0;
            set => Values.RecordNames = Native.Flag(value);
        }

        /// <summary>Whether replays hold the chat that everyone hears.</summary>
        public bool RecordChat
        {
            get => Values.RecordChat != 0;
            set => Values.RecordChat = Native.Flag(value);
        }

        /// <summary>Whether all players have the same input delay.</summary>
        public bool SharedDelay
        {
            get => Values.SharedDelay != 0;
            set => Values.SharedDelay = Native.Flag(value);
        }
    }
}
