// What a shipped game puts around its match: a lobby, loading, defeat, a rematch, and training.

using System;
using System.Linq;
using System.Runtime.InteropServices;
using Tickloom.Sample;

namespace Tickloom.Tests;

internal static class EveningTests
{
    private const int RoundToNearest = 0, RoundDown = 0x400;

    public static void AMatchGoesFromItsLobbyToARematchWithANewSeed()
    {
        var (game, now) = (new Siege(), TimeSpan.Zero);
        using var session = Session.Offline(game, new Join { Setup = new Setup(1, 3), Name = "Nörth", Lobby = true, Loading = true });
        NoticeKind[] Run(int frames) => Enumerable.Range(0, frames).SelectMany(_ =>
        {
            session.Update(now += TimeSpan.FromMilliseconds(10));
            return session.Notices.Select(notice => notice.Kind).ToArray();
        }).ToArray();

        Run(20);
        Assert.Equal(("Nörth", true), (session.Participants.Single().Name, session.Participants.Single().IsOwner));
        Assert.Throws<TickloomException>("no such faction", () => session.Lobby.SetLoadout(1, new byte[] { 9 }));
        session.Lobby.SetLoadout(1, new byte[] { 2 });
        Run(20);
        Assert.Equal((byte)2, session.Setup!.Seats[1].Loadout[0]);
        session.Lobby.SetReady(true);
        Run(20);
        Assert.Equal(true, session.Status.IsLoading && session.Status.WaitsForLoading);
        session.SetLoaded(100);
        Run(100);

        session.SetSpeed(200);
        session.SubmitAs(2, 0);
        NoticeKind[] heard = Run(300);
        Assert.Equal(true, heard.Contains(NoticeKind.Speed) && heard.Contains(NoticeKind.Defeated));
        Assert.Equal(0b100UL, session.Result!.Defeated);
        Assert.Equal(true, session.TryGetState(out ReadOnlyState state) && state.Get(game.Flags)[0] != Name.Root(0).Child(0));

        session.Rematch();
        Assert.Equal(true, Run(50).Contains(NoticeKind.Rematch));
        session.Lobby.SetReady(true);
        Run(20);
        session.SetLoaded(100);
        Run(100);
        Assert.Equal((1u, session.Setup!.Seed), (session.Status.Round, game.SeedInStep));
        Assert.Equal(false, game.SeedInStep == 1);
    }

    public static void TrainingLoadsAFrameAndStepsFromIt()
    {
        var game = new Orbit();
        using var solo = new Solo<Thrust, None>(game);
        solo.Session.Submit(new Thrust { Percent = 100 });
        solo.Run(100);
        var (tick, angle) = (solo.Session.Status.Tick, solo.State.Get(game.Moons)[0].Angle);
        Assert.Equal(true, solo.Session.Training.Save());
        solo.Run(100);
        solo.Session.Training.Load();
        Assert.Equal(angle, solo.State.Get(game.Moons)[0].Angle);
        solo.Session.Training.Step();
        solo.Run(50);
        Assert.Equal(tick + 1, solo.Session.Status.Tick);
    }

    public static void AGameThatSaysItHasNoFloatsCannotKeepOne()
    {
        var game = new Example.Gems();
        game.Info.UsesFloats = false;
        Assert.Throws<TickloomException>("`Ship.Position.X` is a float", () => Session.Offline(game, new Join { Setup = new Setup(1, 1) }));
    }

    public static void AManagedFloatModeIsSetAroundAnUpdateAndPutBack()
    {
        using var solo = new Solo<Thrust, None>(new Orbit());
        void Update(int frame) => solo.Session.Update(TimeSpan.FromTicks(frame * 100_000L));
        try
        {
            Assert.Equal(0, fesetround(RoundDown));
            Assert.Throws<TickloomException>("Numerics.ManageFloatMode(true)", () => Update(100));
            Assert.Equal(true, Numerics.ManageFloatMode(true));
            Enumerable.Range(100, 100).ToList().ForEach(Update);
            Assert.Equal(true, solo.Session.Status.Tick > 10);
            Numerics.ManageFloatMode(false);
            Assert.Throws<TickloomException>("does not round", () => Update(200));
        }
        finally
        {
            Assert.Equal(0, fesetround(RoundToNearest));
        }
    }

    public static void TheSyncTestGivesItsCauseInTheWordsOfCSharp()
    {
        var game = new Example.GemsWithBug();
        Assert.Throws<MismatchException>("a field of the game's class", () => new SyncTest().Run(game, game.Bot));
    }

    public static void TheLibraryHasThePackagesVersion() =>
        Assert.Equal(typeof(Session).Assembly.GetName().Version!.ToString(3), Session.LibraryVersion);

    [DllImport("libm.so.6")]
    private static extern int fesetround(int mode);

    /// <summary>Each command is a white flag, which is kept under the command's name.</summary>
    private sealed class Siege : Game<byte, None>
    {
        public Siege() : base(new GameInfo("siege", 1)
        {
            Rules = { LastTick = 90, RematchTime = TimeSpan.FromMinutes(1), SpeedControl = SpeedControl.Owner },
        }) => Flags = AddArray<Name>("flags");

        public ArrayPart<Name> Flags { get; }

        public ulong SeedInStep { get; private set; }

        public override string? Refuse(Setup setup) =>
            setup.Seats.All(seat => seat.Loadout.IsEmpty || seat.Loadout[0] < 3) ? null : "no such faction";

        public override void Start(State state, Setup setup)
        {
        }

        public override void Step(State state, Step<byte, None> step)
        {
            SeedInStep = step.Setup.Seed;
            foreach (Command<byte> flag in step.Commands)
            {
                state.Add(Flags, flag.Name);
                step.Defeat(flag.Player);
            }
        }
    }
}
