// The copy check, on classes with known faults.

using System;
using System.Collections.Generic;
using System.Linq;

namespace Tickloom.Tests;

internal static class CopyCheckTests
{
    private enum Stance { Idle, Moving, Fighting }

    public static void ACompleteCopyPasses()
    {
        var check = CopyCheck.Run(typeof(Complete));
        check.AssertComplete();
        Assert.Equal("Complete.OnDeath", check.Skipped.Single());
    }

    public static void EveryTypeInAnAssemblyIsFoundAndEachLostFieldNamed()
    {
        var check = CopyCheck.Run(typeof(CopyCheckTests).Assembly);
        Assert.Equal("Army Backwards Complete Heir Tank Thrower Turret", string.Join(' ', check.Types.Select(type => type.Name).OrderBy(name => name)));
        Assert.Equal(
            "Army.names Army.turrets[].isLoaded Backwards.value Heir.title Tank.Stance Tank.cooldown Tank.turret.isLoaded Tank.y Turret.isLoaded",
            string.Join(' ', check.Lost));
        Assert.Equal("Army.supplies", check.Shared.Single());
        Assert.Equal("Thrower threw NotSupportedException: later", check.Threw.Single());
        Assert.Throws<TickloomException>("Tank.cooldown is not copied", check.AssertComplete);
    }

    private abstract class Entity
    {
        private int health;
        private float cooldown;

        protected void CopyEntity(Entity other) => health = other.health;
    }

    private class Turret
    {
        private double angle;
        private bool isLoaded;

        public void CopyFrom(Turret other) => angle = other.angle;
    }

    private class Tank : Entity
    {
        private readonly Turret turret = new();
        private bool x, y;

        public Stance Stance { get; set; }

        public void CopyFrom(Tank other)
        {
            CopyEntity(other);
            turret.CopyFrom(other.turret);
            (x, y) = (other.x, other.x);
        }
    }

    private class Army
    {
        private readonly Turret[] turrets = [new(), new()];
        private readonly List<string> names = [];
        private int[] supplies = [];

        public void CopyFrom(Army other)
        {
            turrets[0].CopyFrom(other.turrets[0]);
            turrets[1].CopyFrom(other.turrets[1]);
            names.AddRange(other.names);
            supplies = other.supplies;
        }
    }

    private class Backwards
    {
        private long value;

        public void CopyFrom(Backwards other) => other.value = value;
    }

    private class Thrower
    {
        private int value;

        public void CopyFrom(Thrower other) => throw new NotSupportedException(value == other.value ? "" : "later");
    }

    private class Complete
    {
        private readonly int id = 5;
        private readonly int[] pool = new int[4];
        private readonly float[,] grid = new float[2, 3];
        private Dictionary<string, int> stock = [];
        private Queue<Stance> orders = new();
        private System.Numerics.Vector3 position;
        private decimal? price;
        private int cursor;

        public event Action? OnDeath;

        [NotCopied]
        public int Cache { get; set; }

        public void CopyFrom(Complete other)
        {
            other.pool.CopyTo(pool, 0);
            Array.Copy(other.grid, grid, grid.Length);
            (stock, orders) = (new(other.stock), new(other.orders));
            (position, price, cursor) = (other.position, other.price, other.cursor);
            pool[cursor] = other.pool[cursor];
            OnDeath?.Invoke();
        }
    }

    private class Heir : Complete
    {
        private string title = "";
    }
}
