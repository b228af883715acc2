// The replay player.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Opens replays.</summary>
    public static class Playback
    {
        /// <summary>Opens the bytes of a replay file at its first tick.</summary>
        public static unsafe Playback<TEvent> Open<TCommand, TEvent>(Game<TCommand, TEvent> game, ReadOnlyMemory<byte> replay)
            where TCommand : unmanaged
            where TEvent : unmanaged =>
            new Playback<TEvent>(new Bridge<TCommand, TEvent>(game), (memory, native, created) =>
                Native.tickloom_playback_open(native, memory.Array(replay.Span), (nuint)replay.Length, created));
    }

    /// <summary>Plays a recorded match again: forward, backward, and against its stored hashes.</summary>
    public sealed unsafe class Playback<TEvent> : IDisposable, IItemSource<TEvent> where TEvent : unmanaged
    {
        private readonly Handle handle;

        internal Playback(Bridge bridge, Handle.Create create) =>
            handle = new Handle(bridge, create, Native.tickloom_playback_destroy);

        /// <summary>The tick of the state.</summary>
        public uint Tick => ReadPosition().Tick;

        /// <summary>The first tick that the replay can show.</summary>
        public uint FirstTick => ReadPosition().FirstTick;

        /// <summary>The last tick that the replay can show.</summary>
        public uint LastTick => ReadPosition().LastTick;

        /// <summary>What the match started from.</summary>
        public Setup Setup => handle.Bridge.Setup!;

        /// <summary>The state at the present tick.</summary>
        public ReadOnlyState State
        {
            get
            {
                // This throws whatever error would make the state null.
                _ = ReadPosition();
                return new ReadOnlyState(handle.Bridge, Native.tickloom_playback_state(handle));
            }
        }

        /// <summary>The events of the present tick.</summary>
        public Items<TEvent> Events => new Items<TEvent>(this);

        /// <summary>How the match ended. A replay that was cut short has no result.</summary>
        public MatchResult? Result
        {
            get
            {
                var result = new NativeResult { StructSize = sizeof(NativeResult) };
                bool isComplete = handle.Bridge.Check(Native.tickloom_playback_result(handle, &result));
                return isComplete ? new MatchResult(&result, Setup.PlayerCount) : null;
            }
        }

        /// <summary>Runs the next tick. Returns false once the replay is over.</summary>
        public bool Step() => MoveOn(Native.tickloom_playback_step(handle));

        /// <summary>Goes to a tick, or as near to it as the match reaches.</summary>
        public void Seek(uint tick) => MoveOn(Native.tickloom_playback_seek(handle, tick));

        /// <summary>Plays the whole match against its stored hashes and result, and counts the hashes.</summary>
        /// <exception cref="MismatchException">This build parts from the replay.</exception>
        public int Verify()
        {
            nuint hashes = 0;
            MoveOn(Native.tickloom_playback_verify(handle, &hashes));
            return (int)hashes;
        }

        /// <summary>Frees the playback.</summary>
        public void Dispose() => handle.Dispose();

        bool IItemSource<TEvent>.TryGet(int index, out TEvent item)
        {
            item = default;
            fixed (TEvent* value = &item)
            {
                return handle.Bridge.Check(Native.tickloom_playback_event(handle, (nuint)index, value, (nuint)sizeof(TEvent)));
            }
        }

        private bool MoveOn(uint code)
        {
            handle.Bridge.Generation++;
            return handle.Bridge.Check(code);
        }

        private NativePosition ReadPosition()
        {
            var position = new NativePosition { StructSize = sizeof(NativePosition) };
            handle.Bridge.Check(Native.tickloom_playback_position(handle, &position));
            return position;
        }
    }
}
