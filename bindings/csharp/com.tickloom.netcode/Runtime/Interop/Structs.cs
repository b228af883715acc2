// The structs of tickloom.h, field for field. A bool is a byte, so that nothing needs marshalling.

using System;

// The native side fills some of these fields.
#pragma warning disable CS0649

namespace Tickloom.Interop
{
    internal unsafe struct NativeDifference
    {
        public int StructSize;
        public byte* Path;
        public byte* Left;
        public byte* Right;
    }

    internal unsafe struct NativeField
    {
        public int StructSize;
        public uint Kind;
        public byte* Name;
        public NativeType* Type;
        public nuint Offset;
        public nuint Size;
        public nuint Count;
    }

    internal unsafe struct NativeType
    {
        public int StructSize;
        public byte* Name;
        public nuint Size;
        public NativeField* Fields;
        public nuint FieldCount;
    }

    internal unsafe struct NativePart
    {
        public int StructSize;
        public uint Kind;
        public byte* Name;
        public NativeType* Type;
        public byte IsArray;
    }

    internal unsafe struct NativeGame
    {
        public int StructSize;
        public byte* Name;
        public uint Version;
        public uint TickRate;
        public ulong Content;
        public NativeRules* Rules;
        public NativePart* Parts;
        public nuint PartCount;
        public NativeType* Command;
        public NativeType* Event;
        public IntPtr User;
        public IntPtr Accept;
        public IntPtr Start;
        public IntPtr Step;
    }

    internal unsafe struct NativeSeat
    {
        public uint Kind;
        public byte Team;
        public void* Loadout;
        public nuint LoadoutSize;
    }

    internal unsafe struct NativeSetup
    {
        public int StructSize;
        public uint PlayerCount;
        public ulong Seed;
        public NativeSeat* Seats;
        public void* Options;
        public nuint OptionsSize;
    }

    internal struct NativeRules
    {
        public int StructSize;
        public uint LastTick;
        public uint HashInterval;
        public uint GraceMs;
        public uint TurnMs;
        public uint SeatHoldMs;
        public uint AllowanceMs;
        public uint SpectatorDelayMs;
        public uint PromiseIntervalMs;
        public uint SealIntervalMs;
        public byte Repeats;
        public byte Lockstep;
        public byte AlwaysReferee;
        public byte Forfeit;
    }

    internal unsafe struct NativeResult
    {
        public int StructSize;
        public uint Tick;
        public uint Ending;
        public byte HasOutcome;
        public fixed byte Ranks[Native.MaxSeats];
        public ulong Evicted;
        public void* Data;
        public nuint DataSize;
    }

    internal unsafe struct NativeStep
    {
        public int StructSize;
        public uint Tick;
        public uint LastTick;
        public uint DtMs;
        public float Dt;
        public NativeSetup* Setup;
        public IntPtr Context;
    }

    internal struct NativePresenceCursor
    {
        public int StructSize;
        public uint Position;
        public uint Presence;
        public byte Player;
    }

    internal unsafe struct NativeCommandCursor
    {
        public int StructSize;
        public uint Position;
        public byte Player;
        public void* Tail;
        public nuint TailSize;
    }

    internal unsafe struct NativeJoin
    {
        public int StructSize;
        public uint Role;
        public byte* Room;
        public byte* Pool;
        public byte* Token;
        public byte* Build;
        public NativeSetup* Setup;
        public NativeRules* Rules;
        public void* SavedState;
        public nuint SavedStateSize;
        public byte* Secret;
        public ulong Arithmetic;
        public uint InputDelay;
        public uint TimeBudgetUs;
        public uint StepBudget;
        public uint SnapshotInterval;
        public nuint SnapshotMemory;
        public byte Seats;
        public byte ConfirmedEventsOnly;
        public byte Record;
        public byte SyncTest;
    }

    internal struct NativeLink
    {
        public int StructSize;
        public uint RoundTripMs;
        public uint JitterMs;
        public float Loss;
        public ulong Seed;
    }

    internal unsafe struct NativeAction
    {
        public int StructSize;
        public uint Kind;
        public byte* Url;
        public void* Datagram;
        public nuint DatagramSize;
    }

    internal unsafe struct NativeStatus
    {
        public int StructSize;
        public uint Phase;
        public uint Tick;
        public uint ConfirmedTick;
        public float Fraction;
        public uint Behind;
        public ulong Players;
        public ulong WaitingFor;
        public ulong FinalHash;
        public byte* Room;
        public byte* Failure;
        public byte* Refusal;
        public uint Removal;
        public fixed byte Secret[Native.SecretSize];
        public byte Player;
        public byte PausedBy;
        public byte IsConnected;
        public byte IsOver;
        public byte IsSettled;
    }

    internal struct NativeStats
    {
        public int StructSize;
        public uint RoundTripUs;
        public float Loss;
        public uint Lead;
        public uint InputDelay;
        public ulong Ticks;
        public ulong Steps;
        public ulong Rollbacks;
        public ulong TicksResimulated;
        public uint RollbackDepth;
        public uint MaxRollbackDepth;
        public ulong TicksStalled;
        public ulong CommandsSent;
        public ulong CommandsApplied;
        public ulong CommandsMoved;
        public ulong Heals;
        public ulong Connections;
        public ulong BytesUp;
        public ulong BytesDown;
        public ulong PacketsUp;
        public ulong PacketsDown;
        public ulong Malformed;
    }

    internal struct NativeEvent
    {
        public int StructSize;
        public uint Stage;
        public ulong Id;
        public uint Tick;
    }

    internal unsafe struct NativeNotice
    {
        public int StructSize;
        public uint Kind;
        public uint Tick;
        public uint Presence;
        public uint Behind;
        public byte Player;
        public byte TeamOnly;
        public void* Text;
        public nuint TextSize;
    }

    internal struct NativePosition
    {
        public int StructSize;
        public uint Tick;
        public uint FirstTick;
        public uint LastTick;
    }

    internal unsafe struct NativeSyncTest
    {
        public int StructSize;
        public uint Ticks;
        public uint MaxRollback;
        public float CommandsPerSecond;
        public NativeSetup* Setup;
        public IntPtr Bot;
        public void* Replay;
        public nuint ReplaySize;
    }

    internal struct NativeSyncReport
    {
        public int StructSize;
        public uint Tick;
        public ulong Steps;
        public ulong Commands;
        public ulong Hash;
    }
}
