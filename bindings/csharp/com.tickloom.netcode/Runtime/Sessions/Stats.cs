// Figures for an overlay.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Figures for an overlay. Counts run from the session's creation.</summary>
    public readonly struct Stats
    {
        private readonly NativeStats native;

        internal Stats(in NativeStats native) => this.native = native;

        /// <summary>The smoothed round trip to the relay.</summary>
        public TimeSpan RoundTrip => Native.FromMicroseconds(native.RoundTripUs);

        /// <summary>The share of the relay's recent packets that were lost.</summary>
        public float Loss => native.Loss;

        /// <summary>How many ticks the drawn state is past the last seal.</summary>
        public uint Lead => native.Lead;

        /// <summary>The input delay in force, in ticks.</summary>
        public uint InputDelay => native.InputDelay;

        /// <summary>Ticks that were run for the first time.</summary>
        public ulong Ticks => native.Ticks;

        /// <summary>Calls of the game's step.</summary>
        public ulong Steps => native.Steps;

        /// <summary>Corrections that restored a snapshot.</summary>
        public ulong Rollbacks => native.Rollbacks;

        /// <summary>Ticks that were run again.</summary>
        public ulong TicksResimulated => native.TicksResimulated;

        /// <summary>How many ticks the latest rollback went back.</summary>
        public uint RollbackDepth => native.RollbackDepth;

        /// <summary>How many ticks the deepest rollback went back.</summary>
        public uint MaxRollbackDepth => native.MaxRollbackDepth;

        /// <summary>The time spent waiting, in ticks.</summary>
        public ulong TicksStalled => native.TicksStalled;

        /// <summary>Commands that were submitted.</summary>
        public ulong CommandsSent => native.CommandsSent;

        /// <summary>Those of them that were read back from the log.</summary>
        public ulong CommandsApplied => native.CommandsApplied;

        /// <summary>Those of them that run on another tick than they first asked for.</summary>
        public ulong CommandsMoved => native.CommandsMoved;

        /// <summary>Desyncs that were mended.</summary>
        public ulong Heals => native.Heals;

        /// <summary>Connections that were made.</summary>
        public ulong Connections => native.Connections;

        /// <summary>Datagram bytes sent, without the transport's headers.</summary>
        public ulong BytesUp => native.BytesUp;

        /// <summary>Datagram bytes received, without the transport's headers.</summary>
        public ulong BytesDown => native.BytesDown;

        /// <summary>Datagrams sent.</summary>
        public ulong PacketsUp => native.PacketsUp;

        /// <summary>Datagrams received.</summary>
        public ulong PacketsDown => native.PacketsDown;

        /// <summary>Datagrams that were dropped as malformed.</summary>
        public ulong Malformed => native.Malformed;

        /// <summary>Whether the relay's packets have stopped coming, if only for a moment.</summary>
        public bool HasHiccup => native.HasHiccup != 0;
    }

    /// <summary>How the way to one other player stands.</summary>
    public readonly struct Peer
    {
        private readonly NativePeer native;

        internal Peer(in NativePeer native) => this.native = native;

        /// <summary>Its seats. Bit N is seat N.</summary>
        public ulong Seats => native.Seats;

        /// <summary>The round trip to it, on the faster way.</summary>
        public TimeSpan RoundTrip => Native.FromMicroseconds(native.RoundTripUs);

        /// <summary>How much that changes from one packet to the next.</summary>
        public TimeSpan Jitter => Native.FromMicroseconds(native.JitterUs);

        /// <summary>The frame advantage: by how many ticks this session runs ahead of it.</summary>
        public float Advantage => native.Advantage;

        /// <summary>Whether the faster way is a direct link.</summary>
        public bool IsDirect => native.IsDirect != 0;

        /// <summary>Whether its packets have stopped reaching the relay, if only for a moment.</summary>
        public bool HasHiccup => native.HasHiccup != 0;
    }
}
