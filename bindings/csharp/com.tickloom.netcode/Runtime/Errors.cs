// What the native library's errors become.

using System;
using System.Collections.Generic;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>What kind of thing went wrong.</summary>
    public enum ErrorCode
    {
        /// <summary>A value is out of range.</summary>
        Argument = 2,
        /// <summary>A struct cannot be part of a state, a command or an event.</summary>
        Description,
        /// <summary>The match's terms are out of bounds, of another game, or refused by the game.</summary>
        Start,
        /// <summary>A command, message or pause was not taken. The session goes on.</summary>
        Submit,
        /// <summary>The game threw earlier, and the object is good only for disposing.</summary>
        Callback,
        /// <summary>The thread does not round to nearest, or flushes tiny floats to zero.</summary>
        FloatMode,
        /// <summary>The bytes are not a replay that this build can read.</summary>
        Replay,
        /// <summary>States that should be equal are not.</summary>
        Mismatch,
        /// <summary>The object is in use, by another thread or by the call that runs this step.</summary>
        Busy,
        /// <summary>This build of the native library, or this kind of session, cannot do that.</summary>
        Unsupported,
        /// <summary>Tickloom has a bug, and the object is good only for disposing.</summary>
        Internal,
    }

    /// <summary>An error that Tickloom has found.</summary>
    public class TickloomException : Exception
    {
        internal TickloomException(ErrorCode code, string message) : base(message) => Code = code;

        /// <summary>What kind of thing went wrong.</summary>
        public ErrorCode Code { get; }

        /// <summary>Returns whether there was an item, and throws on an error.</summary>
        internal static bool Check(uint code) => code switch
        {
            Native.Ok => true,
            Native.None => false,
            (uint)ErrorCode.Mismatch => throw new MismatchException(),
            _ => throw Last((ErrorCode)code),
        };

        internal static TickloomException Last(ErrorCode code) =>
            new TickloomException(code, Native.ErrorMessage());
    }

    /// <summary>States that should be equal are not: a sync test or a replay has failed.</summary>
    public sealed class MismatchException : TickloomException
    {
        internal unsafe MismatchException() : base(ErrorCode.Mismatch, Native.ErrorMessage())
        {
            var fields = new List<Difference>();
            var next = new NativeDifference { StructSize = sizeof(NativeDifference) };
            while (Native.tickloom_error_difference((nuint)fields.Count, &next) == Native.Ok)
            {
                fields.Add(new Difference(next));
            }
            Fields = fields;
        }

        /// <summary>The fields that differ, where they are known.</summary>
        public IReadOnlyList<Difference> Fields { get; }
    }

    /// <summary>One place at which two states differ.</summary>
    public sealed class Difference
    {
        internal unsafe Difference(in NativeDifference native) =>
            (Path, Left, Right) = (Native.Text(native.Path)!, Native.Text(native.Left)!, Native.Text(native.Right)!);

        /// <summary>Where, like <c>ships[2].Position.X</c>.</summary>
        public string Path { get; }

        /// <summary>The value in the first state, or in a sync test's straight run.</summary>
        public string Left { get; }

        /// <summary>The value in the other.</summary>
        public string Right { get; }

        /// <inheritdoc/>
        public override string ToString() => $"{Path} is {Left} here and {Right} there";
    }
}
