// What reflection finds in a struct, and what it refuses.

using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Tickloom.Tests;

internal static class DescriptionTests
{
    private enum Mood : byte { Calm, Cross }

    public static void ADiffNamesPrivateNestedAndBufferedFields()
    {
        var changed = new Unit(secret: 5) { IsAlive = true, Letter = 'x', Mood = Mood.Cross, Health = Fixed.FromRatio(3, 2) };
        changed.Place.Y = 0.5f;
        unsafe
        {
            changed.Marks[1] = 9;
            changed.Slots[2] = -4;
        }
        Assert.Equal(
            "IsAlive true; Letter 120; secret 5; Mood 1; Place.Y 0.5 (0x3f000000); Slots[2] -4; Marks[1] 9; Health 1.5",
            string.Join("; ", Diff(default, changed).Select(field => $"{field.Path["value.".Length..]} {field.Right}")));
    }

    public static void ABareNumberHasOnlyItsPartsName() => Assert.Equal("value", Diff(1L, 2L).Single().Path);

    public static void PaddingIsNotHashed()
    {
        Span<Padded> dirty = stackalloc Padded[1];
        MemoryMarshal.AsBytes(dirty).Fill(0xa5);
        (dirty[0].Small, dirty[0].Large) = (1, 2);
        Assert.Equal(0, Diff(new Padded { Small = 1, Large = 2 }, dirty[0]).Length);
    }

    public static void WhatCannotBeStateIsRefusedByName()
    {
        Refused<Outer>("`Outer.inner.name` is a reference (String)");
        Refused<WithArray>("`WithArray.Scores` is a reference (Int32[])");
        Refused<WithPointer>("`WithPointer.Address` is a pointer");
        Refused<WithNullable>("`WithNullable.Target` is a Nullable");
        Refused<WithTime>("`WithTime.Born` is a DateTime");
        Refused<Union>("overlaps");
    }

    private static void Refused<T>(string words) where T : struct =>
        Assert.Throws<TickloomException>(words, () => _ = new Holder<T>(default));

    private static Difference[] Diff<T>(T left, T right) where T : struct
    {
        using var first = new Solo<None, None>(new Holder<T>(left));
        using var second = new Solo<None, None>(new Holder<T>(right));
        try
        {
            first.State.AssertEqual(second.State);
            return [];
        }
        catch (MismatchException mismatch)
        {
            return [.. mismatch.Fields];
        }
    }

    private unsafe struct Unit(long secret)
    {
        public bool IsAlive;
        public char Letter;
        private readonly long secret = secret;
        public Mood Mood;
        public System.Numerics.Vector2 Place;
        public fixed short Slots[3];
#if NET8_0_OR_GREATER
        public Marks Marks;
#else
        public fixed int Marks[2];
#endif

        public Fixed Health { get; set; }
    }

#if NET8_0_OR_GREATER
    [InlineArray(2)]
    private struct Marks { private int first; }
#endif

    private struct Padded { public byte Small; public long Large; }

    private readonly struct Inner { private readonly string name; }

    private readonly struct Outer { private readonly int id; private readonly Inner inner; }

    private struct WithArray { public int[] Scores { get; set; } }

    private struct WithPointer { public nint Address; }

    private struct WithNullable { public int? Target; }

    private struct WithTime { public DateTime Born; }

    [StructLayout(LayoutKind.Explicit)]
    private struct Union { [FieldOffset(0)] public int Whole; [FieldOffset(0)] public float Real; }

    private sealed class Holder<T> : Game<None, None> where T : struct
    {
        private readonly ValuePart<T> part;
        private readonly T first;

        public Holder(T first) : base(new GameInfo("holder", 1)) => (part, this.first) = (AddValue<T>("value"), first);

        public override void Start(State state, Setup setup) => state.Get(part) = first;

        public override void Step(State state, Step<None, None> step)
        {
        }
    }
}
