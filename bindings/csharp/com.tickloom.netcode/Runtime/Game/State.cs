// Views of a state, whose memory the engine owns.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>The key to one value in a game's state.</summary>
    public sealed class ValuePart<T> where T : struct
    {
        internal ValuePart(int index) => Index = index;

        internal int Index { get; }
    }

    /// <summary>The key to one growable array in a game's state.</summary>
    public sealed class ArrayPart<T> where T : struct
    {
        internal ArrayPart(int index) => Index = index;

        internal int Index { get; }
    }

    /// <summary>All that changes during a match, as a game's start and step see it.</summary>
    public readonly unsafe ref struct State
    {
        private readonly ReadOnlyState view;

        internal State(Bridge bridge, IntPtr pointer) => view = new ReadOnlyState(bridge, pointer);

        /// <summary>The same state, for code that only reads.</summary>
        public static implicit operator ReadOnlyState(State state) => state.view;

        /// <summary>One value, to read or to change.</summary>
        public ref T Get<T>(ValuePart<T> part) where T : struct => ref Items<T>(part.Index)[0];

        /// <summary>An array's items. Get them again after changing its length.</summary>
        public Span<T> Get<T>(ArrayPart<T> part) where T : struct => Items<T>(part.Index);

        /// <summary>Adds an item to the end of an array.</summary>
        public void Add<T>(ArrayPart<T> part, T item) where T : struct
        {
            void* added = Native.tickloom_state_push(view.Pointer, (uint)part.Index, view.ItemSize<T>(part.Index));
            new Span<T>(Native.Found(added), 1)[0] = item;
        }

        /// <summary>Takes an item out of an array. Those after it move up.</summary>
        public void RemoveAt<T>(ArrayPart<T> part, int index) where T : struct
        {
            if ((uint)index >= Get(part).Length)
            {
                throw new ArgumentOutOfRangeException(nameof(index));
            }
            TickloomException.Check(Native.tickloom_state_remove(view.Pointer, (uint)part.Index, (nuint)index));
        }

        /// <summary>Sets the length of an array. New items are zeros.</summary>
        public void Resize<T>(ArrayPart<T> part, int length) where T : struct
        {
            _ = view.ItemSize<T>(part.Index);
            nuint count = length >= 0 ? (nuint)length : throw new ArgumentOutOfRangeException(nameof(length));
            TickloomException.Check(Native.tickloom_state_resize(view.Pointer, (uint)part.Index, count));
        }

        private Span<T> Items<T>(int part)
        {
            nuint count;
            void* items = Native.tickloom_state_write(view.Pointer, (uint)part, view.ItemSize<T>(part), &count);
            return new Span<T>(Native.Found(items), (int)count);
        }
    }

    /// <summary>
    /// A state to draw. It, and every span and reference from it, is valid until its session or
    /// playback moves on or is disposed.
    /// </summary>
    public readonly unsafe ref struct ReadOnlyState
    {
        private readonly Bridge? bridge;
        private readonly IntPtr pointer;
        private readonly int generation;

        internal ReadOnlyState(Bridge bridge, IntPtr pointer) =>
            (this.bridge, this.pointer, generation) = (bridge, pointer, bridge.Generation);

        internal IntPtr Pointer => bridge?.Generation == generation
            ? pointer
            : throw new InvalidOperationException("this state is from before the last update; get it again");

        /// <summary>One value.</summary>
        public ref readonly T Get<T>(ValuePart<T> part) where T : struct => ref Items<T>(part.Index)[0];

        /// <summary>An array's items.</summary>
        public ReadOnlySpan<T> Get<T>(ArrayPart<T> part) where T : struct => Items<T>(part.Index);

        /// <summary>The hash that players vote on, for this state at a tick.</summary>
        public ulong Hash(uint tick) => Native.tickloom_state_hash(Pointer, tick);

        /// <summary>Throws unless two states are equal.</summary>
        /// <exception cref="MismatchException">They differ, in the fields that it names.</exception>
        public void AssertEqual(ReadOnlyState other) =>
            TickloomException.Check(Native.tickloom_state_compare(Pointer, other.Pointer));

        internal nuint ItemSize<T>(int part)
        {
            var parts = bridge?.Game.Parts;
            return part < parts?.Count && parts[part].Item.Type == typeof(T)
                ? (nuint)parts[part].Item.Size
                : throw new ArgumentException("the part is another game's", nameof(part));
        }

        private ReadOnlySpan<T> Items<T>(int part)
        {
            nuint count;
            void* items = Native.tickloom_state_read(Pointer, (uint)part, ItemSize<T>(part), &count);
            return new ReadOnlySpan<T>(Native.Found(items), (int)count);
        }
    }
}
