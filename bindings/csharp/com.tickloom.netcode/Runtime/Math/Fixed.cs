// Binary fixed point.

using System;
using System.Globalization;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>A Q32.32 number, the same as Rust's. It saturates, and truncates toward zero.</summary>
    public readonly struct Fixed : IEquatable<Fixed>, IComparable<Fixed>
    {
        private Fixed(long raw) => Raw = raw;

        /// <summary>The value as a count of 2^-32.</summary>
        public long Raw { get; }

        /// <summary>Exactly a whole number.</summary>
        public static implicit operator Fixed(int whole) => new Fixed((long)whole << 32);

        /// <summary>The nearest value. NaN becomes zero.</summary>
        public static explicit operator Fixed(double x) => new Fixed(Native.tickloom_fixed_from_double(x));

        /// <summary>The value for display.</summary>
        public static explicit operator double(Fixed x) => Native.tickloom_fixed_to_double(x.Raw);

        /// <summary>The negation.</summary>
        public static Fixed operator -(Fixed x) => default(Fixed) - x;

        /// <summary>The sum.</summary>
        public static Fixed operator +(Fixed x, Fixed y) => new Fixed(Native.tickloom_fixed_add(x.Raw, y.Raw));

        /// <summary>The difference.</summary>
        public static Fixed operator -(Fixed x, Fixed y) => new Fixed(Native.tickloom_fixed_subtract(x.Raw, y.Raw));

        /// <summary>The product.</summary>
        public static Fixed operator *(Fixed x, Fixed y) => new Fixed(Native.tickloom_fixed_multiply(x.Raw, y.Raw));

        /// <summary>The quotient. Dividing by zero saturates, and 0 / 0 is zero.</summary>
        public static Fixed operator /(Fixed x, Fixed y) => new Fixed(Native.tickloom_fixed_divide(x.Raw, y.Raw));

        /// <summary>Whether x equals y.</summary>
        public static bool operator ==(Fixed x, Fixed y) => x.Raw == y.Raw;

        /// <summary>Whether x differs from y.</summary>
        public static bool operator !=(Fixed x, Fixed y) => x.Raw != y.Raw;

        /// <summary>Whether x is below y.</summary>
        public static bool operator <(Fixed x, Fixed y) => x.Raw < y.Raw;

        /// <summary>Whether x is at most y.</summary>
        public static bool operator <=(Fixed x, Fixed y) => x.Raw <= y.Raw;

        /// <summary>Whether x is above y.</summary>
        public static bool operator >(Fixed x, Fixed y) => x.Raw > y.Raw;

        /// <summary>Whether x is at least y.</summary>
        public static bool operator >=(Fixed x, Fixed y) => x.Raw >= y.Raw;

        /// <summary>So many times 2^-32.</summary>
        public static Fixed FromRaw(long raw) => new Fixed(raw);

        /// <summary>A quotient of whole numbers: the way to write a constant.</summary>
        public static Fixed FromRatio(int numerator, int denominator) =>
            new Fixed(Native.tickloom_fixed_from_ratio(numerator, denominator));

        /// <summary>The sine of x radians.</summary>
        public static Fixed Sin(Fixed x) => new Fixed(Native.tickloom_fixed_sin(x.Raw));

        /// <summary>The cosine of x radians.</summary>
        public static Fixed Cos(Fixed x) => new Fixed(Native.tickloom_fixed_cos(x.Raw));

        /// <summary>The angle from the positive x axis to the point (x, y).</summary>
        public static Fixed Atan2(Fixed y, Fixed x) => new Fixed(Native.tickloom_fixed_atan2(y.Raw, x.Raw));

        /// <summary>The square root of x.</summary>
        public static Fixed Sqrt(Fixed x) => new Fixed(Native.tickloom_fixed_sqrt(x.Raw));

        /// <summary>The length of (x, y), without overflow on the way.</summary>
        public static Fixed Hypot(Fixed x, Fixed y) => new Fixed(Native.tickloom_fixed_hypot(x.Raw, y.Raw));

        /// <summary>The largest whole number that is not above this value.</summary>
        public int FloorToInt() => (int)(Raw >> 32);

        /// <inheritdoc/>
        public bool Equals(Fixed other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Fixed other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Raw.GetHashCode();

        /// <inheritdoc/>
        public int CompareTo(Fixed other) => Raw.CompareTo(other.Raw);

        /// <inheritdoc/>
        public override string ToString() => ((double)this).ToString(CultureInfo.InvariantCulture);
    }
}
