// The functions of tickloom.h, and conversions for their arguments.

using System;
using System.Runtime.InteropServices;

namespace Tickloom.Interop
{
    internal static unsafe class Native
    {
        public const uint Ok = 0, None = 1;
        public const byte NoPlayer = 255;
        public const int MaxSeats = 64, SecretSize = 16, DatagramSize = 1100;

#if (UNITY_IOS || UNITY_TVOS) && !UNITY_EDITOR
        // Apple's devices link the static library into the program.
        private const string Library = "__Internal";
#else
        private const string Library = "tickloom_ffi";
#endif
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

        public static int? Player(byte number) => number == NoPlayer ? null : number;

        public static ulong Microseconds(TimeSpan time) => checked((ulong)time.Ticks) / 10;

        public static uint Milliseconds(TimeSpan time) => checked((uint)(Microseconds(time) / 1000));

        public static string? Text(byte* text) => text == null ? null : Marshal.PtrToStringUTF8((IntPtr)text);

        public static ReadOnlySpan<byte> Bytes(void* data, nuint size) => new ReadOnlySpan<byte>(data, (int)size);

        public static string ErrorMessage() => Text(tickloom_error_message())!;

        public static void* Found(void* pointer) => pointer != null ? pointer : throw TickloomException.Last(ErrorCode.Argument);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern byte* tickloom_error_message();

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_error_difference(nuint index, NativeDifference* difference);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void* tickloom_state_read(IntPtr state, uint part, nuint itemSize, nuint* count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void* tickloom_state_write(IntPtr state, uint part, nuint itemSize, nuint* count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_state_resize(IntPtr state, uint part, nuint count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void* tickloom_state_push(IntPtr state, uint part, nuint itemSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_state_remove(IntPtr state, uint part, nuint index);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong tickloom_state_hash(IntPtr state, uint tick);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_state_compare(IntPtr left, IntPtr right);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_rules_default(NativeRules* rules);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_step_next_presence(NativeStep* step, NativePresenceCursor* cursor);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_step_next_command(NativeStep* step, NativeCommandCursor* cursor, void* value, nuint valueSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_step_emit(NativeStep* step, void* @event, nuint eventSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_step_finish(NativeStep* step, byte* ranks, nuint rankCount, void* data, nuint dataSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void tickloom_fail(byte* message);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_offline(NativeGame* game, NativeJoin* join, IntPtr* session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_update(Handle session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_update_at(Handle session, ulong nowUs);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_close(Handle session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_destroy(IntPtr session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_connect(NativeGame* game, byte* url, NativeJoin* join, IntPtr* session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_shape(Handle session, NativeLink* link);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_hosted(NativeGame* game, NativeJoin* join, IntPtr* session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_poll(Handle session, ulong nowUs, NativeAction* action);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_handle_connected(Handle session, ulong nowUs);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_handle_disconnected(Handle session, ulong nowUs);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_handle_failure(Handle session, byte* cause);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_handle_datagram(Handle session, ulong arrivalUs, void* datagram, nuint datagramSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_submit_as(Handle session, byte player, void* value, nuint valueSize, void* tail, nuint tailSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_chat(Handle session, byte teamOnly, void* message, nuint messageSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_pause(Handle session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_resume(Handle session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_set_input_delay(Handle session, uint ticks);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_quit(Handle session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_status(Handle session, NativeStatus* status);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tickloom_session_state(Handle session);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_result(Handle session, NativeResult* result);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_stats(Handle session, NativeStats* stats);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_event(Handle session, nuint index, NativeEvent* @event, void* value, nuint valueSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_notice(Handle session, nuint index, NativeNotice* notice);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_recorded(Handle session, void** data, nuint* size);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_save(Handle session, void** data, nuint* size);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_session_save_confirmed(Handle session, void** data, nuint* size);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_open(NativeGame* game, void* replay, nuint replaySize, IntPtr* playback);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_destroy(IntPtr playback);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_step(Handle playback);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_seek(Handle playback, uint tick);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_verify(Handle playback, nuint* hashes);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_position(Handle playback, NativePosition* position);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr tickloom_playback_state(Handle playback);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_event(Handle playback, nuint index, void* value, nuint valueSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_playback_result(Handle playback, NativeResult* result);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_turn_submit(IntPtr turn, void* value, nuint valueSize, void* tail, nuint tailSize);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_sync_test(NativeGame* game, NativeSyncTest* test, NativeSyncReport* report);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern ulong tickloom_fingerprint();

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Rng tickloom_rng_new(ulong seed);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Rng tickloom_rng_fork(ref Rng rng);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_rng_next_u32(ref Rng rng);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint tickloom_rng_below(ref Rng rng, uint bound);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern int tickloom_rng_range(ref Rng rng, int low, int high);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_rng_f32(ref Rng rng);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_rng_f64(ref Rng rng);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_from_ratio(int numerator, int denominator);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_from_double(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_fixed_to_double(long x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_add(long x, long y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_subtract(long x, long y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_multiply(long x, long y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_divide(long x, long y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_sqrt(long x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_sin(long x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_cos(long x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_atan2(long y, long x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern long tickloom_fixed_hypot(long x, long y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_sinf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_cosf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_tanf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_asinf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_acosf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_atanf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_atan2f(float y, float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_expf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_lnf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_powf(float x, float y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_sqrtf(float x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_hypotf(float x, float y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_minf(float x, float y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern float tickloom_maxf(float x, float y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_sin(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_cos(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_tan(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_asin(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_acos(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_atan(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_atan2(double y, double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_exp(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_ln(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_pow(double x, double y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_sqrt(double x);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_hypot(double x, double y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_min(double x, double y);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern double tickloom_max(double x, double y);
    }
}
