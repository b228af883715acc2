// Plays the Unity sample's game through a relay, with a bot at the throttle.

using System;
using System.Threading;
using Tickloom.Sample;

namespace Tickloom.Tests;

internal static class OrbitMatch
{
    public static int Play(string url)
    {
        using var session = Session.Connect(new Orbit(), url, new Join { Setup = new Setup(seed: 7, players: 3) });
        session.Shape(TimeSpan.FromMilliseconds(80), 0.1f, seed: 3);
        var random = new Rng(3);
        while (!session.Status.IsSettled)
        {
            if (session.Status.Phase == Phase.Playing && random.Below(20) == 0)
            {
                session.Submit(new Thrust { Percent = (sbyte)random.Range(-20, 100) });
            }
            session.Update();
            Thread.Sleep(8);
        }
        Stats stats = session.Stats;
        Console.WriteLine(session.Failure ?? $"tick={session.Result?.Tick} hash={session.Status.FinalHash:x16} commands={stats.CommandsApplied} "
            + $"rollbacks={stats.Rollbacks} heals={stats.Heals} arithmetic={Numerics.RuntimeArithmetic()}");
        return session.Result == null ? 1 : 0;
    }
}
