// Conversions for the arguments of the functions in Native.g.cs.

using System;
using System.Runtime.InteropServices;

namespace Tickloom.Interop
{
    internal static unsafe partial class Native
    {
        public const uint Ok = TICKLOOM_OK, None = TICKLOOM_NONE;
        public const byte NoPlayer = TICKLOOM_NO_PLAYER;
        public const int SecretSize = (int)TICKLOOM_SECRET_BYTES, DatagramSize = (int)TICKLOOM_DATAGRAM_BYTES;

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        public static int? Player(byte number) => number == NoPlayer ? null : number;

        public static byte Seat(int player) =>
            (uint)player < NoPlayer ? (byte)player : throw new ArgumentOutOfRangeException(nameof(player));

        public static ulong Microseconds(TimeSpan time) => checked((ulong)time.Ticks) / 10;

        public static uint Milliseconds(TimeSpan time) => checked((uint)(Microseconds(time) / 1000));

        public static TimeSpan FromMicroseconds(uint time) => TimeSpan.FromTicks(time * 10L);

        public static string? Text(byte* text) => text == null ? null : Marshal.PtrToStringUTF8((IntPtr)text);

        public static ReadOnlySpan<byte> Bytes(void* data, nuint size) => new ReadOnlySpan<byte>(data, (int)size);

        public static string ErrorMessage() => Text(tickloom_error_message())!;

        public static void* Found(void* pointer) => pointer != null ? pointer : throw TickloomException.Last(ErrorCode.Argument);
    }
}
