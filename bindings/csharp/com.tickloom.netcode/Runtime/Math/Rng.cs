// The seeded generator.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>
    /// A seeded generator that gives the same numbers as Rust's. Keep it in the state, and use it
    /// through a <c>ref</c>: a copy draws the same numbers again.
    /// </summary>
    public struct Rng
    {
        private readonly ulong position, stream;

        /// <summary>A generator that starts from a seed.</summary>
        public Rng(ulong seed) => this = Native.tickloom_rng_new(seed);

        /// <summary>A new generator with a sequence of its own, seeded from this one.</summary>
        public Rng Fork() => Native.tickloom_rng_fork(ref this);

        /// <summary>32 random bits.</summary>
        public uint NextUInt() => Native.tickloom_rng_next_u32(ref this);

        /// <summary>A number from 0 up to, but not including, a bound.</summary>
        public int Below(int bound) => bound > 0
            ? (int)Native.tickloom_rng_below(ref this, (uint)bound)
            : throw new ArgumentOutOfRangeException(nameof(bound));

        /// <summary>A number from one bound up to, but not including, the other.</summary>
        public int Range(int low, int high) => low < high
            ? Native.tickloom_rng_range(ref this, low, high)
            : throw new ArgumentOutOfRangeException(nameof(high));

        /// <summary>A number from 0 up to, but not including, 1.</summary>
        public float NextFloat() => Native.tickloom_rng_f32(ref this);

        /// <summary>A number from 0 up to, but not including, 1.</summary>
        public double NextDouble() => Native.tickloom_rng_f64(ref this);

        /// <inheritdoc/>
        public override readonly string ToString() => $"Rng({position:x16}, {stream:x})";
    }
}
