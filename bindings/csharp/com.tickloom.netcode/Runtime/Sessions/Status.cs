// Where a session stands.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Where a session stands. Commands can be given in all but the last three.</summary>
    public enum Phase
    {
        /// <summary>It has not entered a room yet, or still waits for the state to start from.</summary>
        Joining = 1,
        /// <summary>The room waits for its players: to come, to be ready, or to load.</summary>
        Lobby,
        /// <summary>The match runs, perhaps on prediction alone.</summary>
        Playing,
        /// <summary>The state is well behind the match, and moves faster than real time.</summary>
        CatchingUp,
        /// <summary>The next tick cannot be run yet, or the result waits for players who are away.</summary>
        Waiting,
        /// <summary>The match is paused.</summary>
        Paused,
        /// <summary>The match is over and the state is final.</summary>
        Ended,
        /// <summary>The session has lost its seats, by quitting, timing out or eviction.</summary>
        Removed,
        /// <summary>The session cannot go on: see <see cref="Session.Failure"/>.</summary>
        Failed,
    }

    /// <summary>Where a session stands, as of one update. In a set of seats, bit N is seat N.</summary>
    public readonly struct Status
    {
        private readonly NativeStatus native;

        internal Status(in NativeStatus native) => this.native = native;

        /// <summary>The phase.</summary>
        public Phase Phase => (Phase)native.Phase;

        /// <summary>The tick of the state. It never goes back.</summary>
        public uint Tick => native.Tick;

        /// <summary>The last tick that no correction can change any more.</summary>
        public uint ConfirmedTick => native.ConfirmedTick;

        /// <summary>How far the match's clock is on its way to the next tick, from 0 to 1.</summary>
        public float Fraction => native.Fraction;

        /// <summary>While catching up, by how many ticks the session is behind.</summary>
        public uint Behind => native.Behind;

        /// <summary>The session's first seat, once it has one.</summary>
        public int? Player => Native.Player(native.Player);

        /// <summary>All the session's seats.</summary>
        public ulong Players => native.Players;

        /// <summary>The seats that a lobby, or a lockstep match, waits for.</summary>
        public ulong WaitingFor => native.WaitingFor;

        /// <summary>Who has paused the match.</summary>
        public int? PausedBy => Native.Player(native.PausedBy);

        /// <summary>How the session has lost its seats, if it has.</summary>
        public Presence? Removal => Phase == Phase.Removed ? (Presence)native.Removal : null;

        /// <summary>Once the match has ended, the hash of this session's own final state.</summary>
        public ulong? FinalHash => Phase == Phase.Ended ? native.FinalHash : null;

        /// <summary>Whether the relay has been heard lately. The session reconnects by itself.</summary>
        public bool IsConnected => native.IsConnected != 0;

        /// <summary>Whether the phase will never change again, unless there is a rematch.</summary>
        public bool IsOver => native.IsOver != 0;

        /// <summary>Whether it has also said and heard its last word, and can be disposed with nothing lost.</summary>
        public bool IsSettled => native.IsSettled != 0;

        /// <summary>The seats of the other players who have gone silent.</summary>
        public ulong Away => native.Away;

        /// <summary>The longest that the room will still hold any seat of <see cref="Away"/>.</summary>
        public TimeSpan SeatHoldLeft => TimeSpan.FromMilliseconds(native.SeatHoldLeftMs);

        /// <summary>How many rematches have led to this match.</summary>
        public uint Round => native.Round;

        /// <summary>How fast the match's clock runs, in percent of real time.</summary>
        public uint Speed => native.Speed;

        /// <summary>In the lobby's phase, whether everyone is there and the start waits for someone who loads.</summary>
        public bool WaitsForLoading => native.WaitsForLoading != 0;

        /// <summary>Whether the setup is final, and this session is to load it and <see cref="Session.SetLoaded"/>.</summary>
        public bool IsLoading => native.IsLoading != 0;

        /// <summary>Whether <see cref="Session.Rematch"/> can still lead to one.</summary>
        public bool CanRematch => native.CanRematch != 0;

        internal static unsafe NativeStatus Read(Handle session)
        {
            var status = new NativeStatus { StructSize = sizeof(NativeStatus) };
            session.Bridge.Check(Native.tickloom_session_status(session, &status));
            return status;
        }
    }
}
