// Who came and went, and how the match ended.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>A change in who holds a seat.</summary>
    public enum Presence
    {
        /// <summary>A player took the seat. Those who were there from the start join on the first tick.</summary>
        Joined = 1,
        /// <summary>Nothing was heard for 3 seconds. The seat is held.</summary>
        Away,
        /// <summary>The player is heard again.</summary>
        Back,
        /// <summary>The player gave the seat up.</summary>
        Quit,
        /// <summary>The player stayed away for longer than the seat is held.</summary>
        TimedOut,
        /// <summary>The relay removed the player.</summary>
        Evicted,
    }

    /// <summary>Why a match ended.</summary>
    public enum Ending
    {
        /// <summary>The game said so.</summary>
        Finished = 1,
        /// <summary>It reached its last tick.</summary>
        TimeLimit,
        /// <summary>Only one team still had a seat.</summary>
        Forfeit,
        /// <summary>Nobody still had a seat.</summary>
        Abandoned,
        /// <summary>The players' states parted, with no majority and no referee to say who was right.</summary>
        Disputed,
    }

    /// <summary>The relay's last word on a match.</summary>
    public sealed class MatchResult
    {
        private readonly byte[] ranks, data;

        internal unsafe MatchResult(NativeResult* native, int players)
        {
            (Tick, Ending, Evicted, Defeated) = (native->Tick, (Ending)native->Ending, native->Evicted, native->Defeated);
            ranks = new ReadOnlySpan<byte>(native->Ranks, native->HasOutcome != 0 ? players : 0).ToArray();
            data = Native.Bytes(native->Data, native->DataSize).ToArray();
        }

        /// <summary>The tick of the final state.</summary>
        public uint Tick { get; }

        /// <summary>Why the match ended.</summary>
        public Ending Ending { get; }

        /// <summary>The rank of each seat, where 1 is the best. An abandoned or disputed match has none.</summary>
        public ReadOnlySpan<byte> Ranks => ranks;

        /// <summary>The seats whose players were evicted, and so rank last. Bit N is seat N.</summary>
        public ulong Evicted { get; }

        /// <summary>The seats that the game declared defeated.</summary>
        public ulong Defeated { get; }

        /// <summary>The bytes that the game finished with.</summary>
        public ReadOnlySpan<byte> Data => data;
    }
}
