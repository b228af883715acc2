// Functions of float and double that give the same bits on every processor.

using System.Runtime.CompilerServices;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>
    /// Use these in place of <c>Math</c>, <c>MathF</c> and <c>Mathf</c>, which differ between systems.
    /// They give the same bits everywhere, and the same as in a Rust game.
    /// </summary>
    public static class Numerics
    {
        // Read from an array, so that no compiler can work out the answers by rules of its own.
        private static readonly float[] Inputs = { 1.000244140625f, 1.00048828125f, 16777216f, 1f, 5f };

        /// <summary>A hash of how the native library computes on this thread.</summary>
        public static ulong Fingerprint() => Native.tickloom_fingerprint();

        /// <summary>
        /// Has each call that can run the game set the standard floating-point mode, and put the thread's own back.
        /// That is for a thread on which an audio or physics engine has turned on flush-to-zero. Returns whether it
        /// is now on, which it can be only on x86-64 and 64-bit ARM.
        /// </summary>
        public static bool ManageFloatMode(bool isManaged) => Native.tickloom_manage_float_mode(Native.Flag(isManaged));

        /// <summary>
        /// How this runtime's floats depart from IEEE 754: by fusing (1), by keeping wider intermediates
        /// or reordering (2), or by dividing through a reciprocal (4). It is 0 where they are Rust's.
        /// </summary>
        [MethodImpl(MethodImplOptions.NoInlining)]
        public static ulong RuntimeArithmetic()
        {
            float root = Inputs[0], square = Inputs[1], large = Inputs[2], one = Inputs[3], five = Inputs[4];
            return (root * root - square > 0f ? 1UL : 0)
                | (large + one - large > 0f ? 2UL : 0)
                | ((float)(five / 3f) > 1.66666662693023681640625f ? 4UL : 0);
        }

        /// <summary>The sine of x radians.</summary>
        public static float Sin(float x) => Native.tickloom_sinf(x);

        /// <summary>The sine of x radians.</summary>
        public static double Sin(double x) => Native.tickloom_sin(x);

        /// <summary>The cosine of x radians.</summary>
        public static float Cos(float x) => Native.tickloom_cosf(x);

        /// <summary>The cosine of x radians.</summary>
        public static double Cos(double x) => Native.tickloom_cos(x);

        /// <summary>The tangent of x radians.</summary>
        public static float Tan(float x) => Native.tickloom_tanf(x);

        /// <summary>The tangent of x radians.</summary>
        public static double Tan(double x) => Native.tickloom_tan(x);

        /// <summary>The angle whose sine is x.</summary>
        public static float Asin(float x) => Native.tickloom_asinf(x);

        /// <summary>The angle whose sine is x.</summary>
        public static double Asin(double x) => Native.tickloom_asin(x);

        /// <summary>The angle whose cosine is x.</summary>
        public static float Acos(float x) => Native.tickloom_acosf(x);

        /// <summary>The angle whose cosine is x.</summary>
        public static double Acos(double x) => Native.tickloom_acos(x);

        /// <summary>The angle whose tangent is x.</summary>
        public static float Atan(float x) => Native.tickloom_atanf(x);

        /// <summary>The angle whose tangent is x.</summary>
        public static double Atan(double x) => Native.tickloom_atan(x);

        /// <summary>The angle from the positive x axis to the point (x, y).</summary>
        public static float Atan2(float y, float x) => Native.tickloom_atan2f(y, x);

        /// <summary>The angle from the positive x axis to the point (x, y).</summary>
        public static double Atan2(double y, double x) => Native.tickloom_atan2(y, x);

        /// <summary>e to the power of x.</summary>
        public static float Exp(float x) => Native.tickloom_expf(x);

        /// <summary>e to the power of x.</summary>
        public static double Exp(double x) => Native.tickloom_exp(x);

        /// <summary>The natural logarithm of x.</summary>
        public static float Ln(float x) => Native.tickloom_lnf(x);

        /// <summary>The natural logarithm of x.</summary>
        public static double Ln(double x) => Native.tickloom_ln(x);

        /// <summary>x to the power of y.</summary>
        public static float Pow(float x, float y) => Native.tickloom_powf(x, y);

        /// <summary>x to the power of y.</summary>
        public static double Pow(double x, double y) => Native.tickloom_pow(x, y);

        /// <summary>The square root of x.</summary>
        public static float Sqrt(float x) => Native.tickloom_sqrtf(x);

        /// <summary>The square root of x.</summary>
        public static double Sqrt(double x) => Native.tickloom_sqrt(x);

        /// <summary>The length of (x, y), without overflow on the way.</summary>
        public static float Hypot(float x, float y) => Native.tickloom_hypotf(x, y);

        /// <summary>The length of (x, y), without overflow on the way.</summary>
        public static double Hypot(double x, double y) => Native.tickloom_hypot(x, y);

        /// <summary>The smaller number. -0 is below +0, and a NaN loses to any number.</summary>
        public static float Min(float x, float y) => Native.tickloom_minf(x, y);

        /// <summary>The smaller number. -0 is below +0, and a NaN loses to any number.</summary>
        public static double Min(double x, double y) => Native.tickloom_min(x, y);

        /// <summary>The larger number. +0 is above -0, and a NaN loses to any number.</summary>
        public static float Max(float x, float y) => Native.tickloom_maxf(x, y);

        /// <summary>The larger number. +0 is above -0, and a NaN loses to any number.</summary>
        public static double Max(double x, double y) => Native.tickloom_max(x, y);
    }
}
