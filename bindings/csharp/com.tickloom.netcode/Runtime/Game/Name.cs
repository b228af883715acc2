// Names that mean the same thing on every machine, after any correction.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>
    /// Names a thing by its cause, so that an order for it reaches that thing or nothing. What a command
    /// makes takes <see cref="Command{T}.Name"/>. It hashes as Rust's <c>Name</c> does.
    /// </summary>
    public readonly struct Name : IEquatable<Name>
    {
        private readonly uint high, low, serial;

        internal Name(NativeName native) => (high, low, serial) = (native.FamilyHigh, native.FamilyLow, native.Serial);

        /// <summary>Whether two names mean the same thing.</summary>
        public static bool operator ==(Name left, Name right) => left.Equals(right);

        /// <summary>Whether two names mean different things.</summary>
        public static bool operator !=(Name left, Name right) => !left.Equals(right);

        /// <summary>The name of something that is there from the start. No command or child has it.</summary>
        public static Name Root(uint number) => new Name(Native.tickloom_name_root(number));

        /// <summary>The name of what this made after it had made <paramref name="count"/> others. Keep the count in the maker.</summary>
        public Name Child(uint count) =>
            new Name(Native.tickloom_name_child(new NativeName { FamilyHigh = high, FamilyLow = low, Serial = serial }, count));

        /// <inheritdoc/>
        public bool Equals(Name other) => (high, low, serial) == (other.high, other.low, other.serial);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Name other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => unchecked((int)((((high * 31) + low) * 31) + serial));

        /// <inheritdoc/>
        public override string ToString() => $"{high:x8}{low:x8}.{serial}";
    }
}
