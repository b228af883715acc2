// The sync test: a search for nondeterminism, with no network.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Plays a seat: returns a command, or null for none.</summary>
    public delegate TCommand? Bot<TCommand>(ReadOnlyState state, int player, ref Rng rng) where TCommand : unmanaged;

    /// <summary>
    /// Plays a match straight through, and holds other runs to it on every tick: ones that roll back,
    /// one that steps from a decoded state, and a fresh one.
    /// </summary>
    public sealed unsafe class SyncTest
    {
        /// <summary>The seats, the options and the seed, which the bots use too.</summary>
        public Setup Setup { get; set; } = new Setup(1, 2);

        /// <summary>The length of the match: 30 seconds by default.</summary>
        public uint? Ticks { get; set; }

        /// <summary>The deepest rollback: 8 ticks by default.</summary>
        public uint? MaxRollback { get; set; }

        /// <summary>How often each bot is asked, on average: 10 times a second by default.</summary>
        public float? CommandsPerSecond { get; set; }

        /// <summary>Runs the test with a bot in every seat.</summary>
        /// <exception cref="MismatchException">The game is not deterministic. It names the tick and the fields.</exception>
        public SyncReport Run<TCommand, TEvent>(Game<TCommand, TEvent> game, Bot<TCommand> bot)
            where TCommand : unmanaged
            where TEvent : unmanaged =>
            Run(new Bridge<TCommand, TEvent>(game, bot ?? throw new ArgumentNullException(nameof(bot))), default);

        /// <summary>Runs the test on the setup and commands of a replay file, such as one that desynced.</summary>
        /// <exception cref="MismatchException">The game is not deterministic. It names the tick and the fields.</exception>
        public SyncReport RunReplay<TCommand, TEvent>(Game<TCommand, TEvent> game, ReadOnlySpan<byte> replay)
            where TCommand : unmanaged
            where TEvent : unmanaged =>
            replay.IsEmpty
                ? throw new TickloomException(ErrorCode.Replay, "the replay is empty")
                : Run(new Bridge<TCommand, TEvent>(game), replay);

        private SyncReport Run(Bridge bridge, ReadOnlySpan<byte> replay)
        {
            using var memory = new Allocations();
            var test = new NativeSyncTest
            {
                StructSize = sizeof(NativeSyncTest),
                Ticks = Ticks ?? 0,
                MaxRollback = MaxRollback ?? 0,
                CommandsPerSecond = CommandsPerSecond ?? 0,
                Setup = Setup.ToNative(memory),
                Bot = Bridge.BotPointer,
                Replay = memory.Array(replay),
                ReplaySize = (nuint)replay.Length,
            };
            var report = new NativeSyncReport { StructSize = sizeof(NativeSyncReport) };
            try
            {
                bridge.Check(Native.tickloom_sync_test(bridge.Lend(memory), &test, &report));
            }
            finally
            {
                bridge.Release();
            }
            return new SyncReport(report);
        }
    }

    /// <summary>What a sync test that found nothing has covered.</summary>
    public readonly struct SyncReport
    {
        private readonly NativeSyncReport native;

        internal SyncReport(in NativeSyncReport native) => this.native = native;

        /// <summary>The last tick, which is early if the game finished.</summary>
        public uint LastTick => native.Tick;

        /// <summary>How many steps all runs took together.</summary>
        public ulong Steps => native.Steps;

        /// <summary>How many commands were given.</summary>
        public ulong Commands => native.Commands;

        /// <summary>The hash of the last state.</summary>
        public ulong Hash => native.Hash;
    }
}
