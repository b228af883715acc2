// Sessions, replays and the sync test, as a game uses them.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using Tickloom.Example;

namespace Tickloom.Tests;

internal static class SessionTests
{
    public static void AFrameMakesNoGarbage()
    {
        var (game, random, events) = (new Gems(), new Rng(1), 0);
        using var solo = new Solo<Steer, Collected>(game, new Join { Setup = new Setup(1, 1), Rules = new Rules() });
        long Play()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int frame = 0; frame < 1000; frame++)
            {
                if (game.Bot(solo.State, 0, ref random) is Steer steer)
                {
                    solo.Session.Submit(steer);
                }
                solo.Run(1);
                foreach (Event<Collected> news in solo.Session.Events)
                {
                    events++;
                }
                foreach (Notice notice in solo.Session.Notices)
                {
                    events++;
                }
                _ = (solo.Session.Status, solo.Session.Stats, solo.Session.Recorded.Length);
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        Play();
        events = 0;
        Assert.Equal(0, Play());
        Assert.Equal(true, events > 10 && solo.Session.Status.Tick > 590);
    }

    public static void AnExceptionInAStepComesBackToTheCallerWithItsStack()
    {
        using var solo = new Solo<byte, int>(new Tally());
        solo.Session.Submit(Tally.Poison);
        var thrown = Assert.Throws<DivideByZeroException>("poisoned", () => solo.Run(20));
        Assert.Equal(true, thrown.StackTrace!.Contains("Tally.Step", StringComparison.Ordinal));
        var later = Assert.Throws<TickloomException>("DivideByZeroException: poisoned", () => solo.Run(1));
        Assert.Equal(ErrorCode.Callback, later.Code);
    }

    public static void AnExceptionInABotComesBackToTheCaller() => Assert.Throws<IOException>("no pad", () =>
        new SyncTest().Run(new Tally(), (ReadOnlyState _, int _, ref Rng _) => throw new IOException("no pad")));

    public static void ARefusedSetupThrowsInTheGamesWords() => Assert.Throws<TickloomException>(
        "too many for Ølby", () => Session.Offline(new Tally(), new Join { Setup = new Setup(1, 9) }));

    public static void ASetupArrivesWhole()
    {
        var setup = new Setup(77, [new Seat(3, loadout: [5, 6]), new Seat(4, SeatKind.Unowned)], [1, 2, 3]);
        using var solo = new Solo<byte, int>(new Tally(), new Join { Setup = setup });
        Setup seen = solo.Session.Setup!;
        Assert.Equal((77UL, "01-02-03", "05-06"), (seen.Seed, Hex(seen.Options), Hex(seen.Seats[0].Loadout)));
        Assert.Equal((4, SeatKind.Unowned), (seen.Seats[1].Team, seen.Seats[1].Kind));
    }

    public static void AnEventIsPredictedAndThenConfirmed()
    {
        using var solo = new Solo<byte, int>(new Tally());
        solo.Session.Submit(7, tail: [10, 20]);
        var events = new List<Event<int>>();
        for (int frame = 0; frame < 50; frame++)
        {
            solo.Run(1);
            events.AddRange(solo.Session.Events);
        }
        Assert.Equal("Predicted 37, Confirmed 37", string.Join(", ", events.Select(news => $"{news.Stage} {news.Value}")));
    }

    public static void AStateFromBeforeAnUpdateAndADisposedSessionThrow()
    {
        var game = new Tally();
        var solo = new Solo<byte, int>(game);
        Assert.Throws<InvalidOperationException>("get it again", () =>
        {
            ReadOnlyState stale = solo.State;
            solo.Run(1);
            _ = stale.Get(game.Total);
        });
        solo.Dispose();
        solo.Dispose();
        Assert.Throws<ObjectDisposedException>("", () => solo.Run(1));
    }

    public static void ASessionKeepsItsGameAliveUntilItIsDisposed()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static WeakReference Play()
        {
            var game = new WeakReference(null);
            using var solo = new Solo<byte, int>((Tally)(game.Target = new Tally()));
            GC.Collect();
            solo.Run(20);
            Assert.Equal(true, solo.Session.Status.Tick > 0);
            return game;
        }
        WeakReference game = Play();
        GC.Collect();
        Assert.Equal(false, game.IsAlive);
    }

    public static void ARecordedMatchPlaysAgainAndGoesOnFromASave()
    {
        var (game, replay) = (new Tally(), new MemoryStream());
        using var session = Session.Offline(game, new Join { Setup = new Setup(1, 2), Record = true, Rules = new Rules { LastTick = 70 } });
        byte[]? saved = null, confirmed = null;
        for (int frame = 0; frame < 400; frame++)
        {
            session.Update(TimeSpan.FromMilliseconds(10 * frame));
            replay.Write(session.Recorded);
            saved = frame == 150 ? session.Save() : saved;
            confirmed = frame == 150 ? session.SaveConfirmed() : confirmed;
            if (frame == 20)
            {
                session.SubmitAs(1, 42);
            }
        }
        Assert.Equal(("02-01", "2A"), (Hex(session.Result!.Ranks), Hex(session.Result.Data)));

        using var playback = Playback.Open(game, replay.ToArray());
        Assert.Equal(3, playback.Verify());
        Assert.Equal(session.Status.FinalHash, playback.State.Hash(70));
        playback.Seek(2);
        Assert.Equal((2u, 0), (playback.Tick, playback.State.Get(game.Total)));
        Assert.Equal(session.Status.FinalHash, new SyncTest().RunReplay(game, replay.ToArray()).Hash);

        using var resumed = new Solo<byte, int>(game, new Join { Setup = new Setup(1, 2), SavedState = saved });
        Assert.Equal((30u, 42), (resumed.Session.Status.Tick, resumed.State.Get(game.Total)));
        using var later = new Solo<byte, int>(game, new Join { Setup = new Setup(1, 2), SavedState = confirmed });
        Assert.Equal((44u, 42), (later.Session.Status.Tick, later.State.Get(game.Total)));
    }

    public static void BytesThatAreNoReplayThrow() =>
        Assert.Equal(ErrorCode.Replay, Assert.Throws<TickloomException>("replay", () => Playback.Open(new Tally(), new byte[40])).Code);

    public static void TheSyncTestNamesTheFieldOfAPlantedBug()
    {
        var game = new GemsWithBug();
        var fault = Assert.Throws<MismatchException>("likely cause", () => new SyncTest().Run(game, game.Bot));
        Assert.Equal(true, fault.Fields.Single().Path is "ships[0].Score" or "ships[1].Score");
    }

    public static void AHostedSessionAsksItsHostToConnectAndSend()
    {
        var transport = new Recorder();
        using var session = Session.Hosted(new Tally(), new Join { Room = "här" });
        session.Flush(TimeSpan.Zero, transport);
        session.HandleConnected(TimeSpan.Zero);
        session.HandleDatagram(TimeSpan.Zero, []);
        session.Update(TimeSpan.FromMilliseconds(10));
        session.Flush(TimeSpan.FromMilliseconds(10), transport);
        session.HandleFailure("the cable is out");
        session.Flush(TimeSpan.FromMilliseconds(10), transport);
        Assert.Equal("connect send disconnect", string.Join(' ', transport.Calls.Distinct()));
        Assert.Equal((Phase.Failed, "the cable is out", "här", 1UL), (session.Status.Phase, session.Failure, session.Room, session.Stats.Malformed));
    }

    public static void NumbersHaveTheirKnownValues()
    {
        bool isWide = Environment.GetEnvironmentVariable("FLOAT_MODE") == "doubles";
        Assert.Equal(isWide ? 3UL : 0UL, Numerics.RuntimeArithmetic());
        Assert.Equal((32f, 5.0), (Numerics.Pow(2f, 5f), Numerics.Hypot(3.0, 4.0)));
        Assert.Equal(Fixed.FromRatio(-5, 2), -Fixed.Sqrt((Fixed)6.25));
        Assert.Equal(-2, ((Fixed)3 / 2 - 3).FloorToInt());
    }

    private sealed class Recorder : ITransport
    {
        public List<string> Calls { get; } = [];

        public void Connect(string? url) => Calls.Add("connect");

        public void Send(ReadOnlySpan<byte> datagram) => Calls.Add(datagram.IsEmpty ? "nothing" : "send");

        public void Disconnect() => Calls.Add("disconnect");
    }

    /// <summary>Adds up the bytes of its commands.</summary>
    private sealed class Tally : Game<byte, int>
    {
        public const byte Poison = 13;

        public Tally() : base(new GameInfo("tally", 1)) => Total = AddValue<int>("total");

        public ValuePart<int> Total { get; }

        public override string? Refuse(Setup setup) => setup.PlayerCount > 2 ? "too many for Ølby" : null;

        public override void Start(State state, Setup setup)
        {
        }

        public override void Step(State state, Step<byte, int> step)
        {
            foreach (Command<byte> command in step.Commands)
            {
                int sum = command.Value == Poison ? throw new DivideByZeroException("poisoned") : command.Value;
                step.Emit(state.Get(Total) += sum + command.Tail.ToArray().Sum(item => item));
            }
            if (step.Tick == step.LastTick)
            {
                step.Finish([2, 1], [(byte)state.Get(Total)]);
            }
        }
    }

    private static string Hex(ReadOnlySpan<byte> bytes) => BitConverter.ToString(bytes.ToArray());
}
