// Plays Gems with a bot at the helm, runs its sync test, or verifies a replay.

using System;
using System.Globalization;
using System.IO;
using System.Threading;

namespace Tickloom.Example
{
    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            try
            {
                Console.WriteLine((arguments.Length > 0 ? arguments[0] : "", arguments.Length) switch
                {
                    ("play", 4) => Play(arguments[1], arguments[2], float.Parse(arguments[3], CultureInfo.InvariantCulture)),
                    ("synctest", 1) => Test(new Gems()),
                    ("synctest", 2) when arguments[1] == "--with-bug" => Test(new GemsWithBug()),
                    ("verify", 2) => Verify(arguments[1]),
                    _ => throw new FormatException("usage: Gems play URL ROOM LOSS_PERCENT | synctest [--with-bug] | verify REPLAY"),
                });
                return 0;
            }
            catch (Exception error) when (error is TickloomException or IOException or FormatException)
            {
                Console.Error.WriteLine(error.Message);
                return 1;
            }
        }

        private static string Play(string url, string room, float lossPercent)
        {
            var game = new Gems();
            using var session = Session.Connect(game, url, new Join { Room = room, Setup = new Setup(seed: 7, players: 3) });
            session.Shape(TimeSpan.FromMilliseconds(80), lossPercent / 100f, seed: 3);

            var (random, steeredAt, collected, loss) = (new Rng(3), 0u, 0, 0f);
            while (!session.Status.IsSettled)
            {
                session.Update();
                foreach (Event<Collected> news in session.Events)
                {
                    collected += news.Stage == EventStage.Confirmed ? 1 : 0;
                }
                loss = session.Status.IsConnected ? session.Stats.Loss : loss;
                if (session.Status is { Phase: Phase.Playing, Player: int player, Tick: uint tick } && tick >= steeredAt + 4
                    && session.TryGetState(out ReadOnlyState state) && game.Bot(state, player, ref random) is Steer steer)
                {
                    steeredAt = tick;
                    session.Submit(steer);
                }
                Thread.Sleep(8);
            }

            MatchResult result = session.Result ?? throw new IOException(session.Failure ?? "this player was removed from the match");
            Stats stats = session.Stats;
            string report = $"tick={result.Tick} hash={session.Status.FinalHash:x16} collected={collected} "
                + $"commands={stats.CommandsApplied} rollbacks={stats.Rollbacks} heals={stats.Heals} loss={loss:f3}";
            session.Close();
            return report;
        }

        private static string Test(Gems game)
        {
            SyncReport report = new SyncTest().Run(game, game.Bot);
            return $"tick={report.LastTick} hash={report.Hash:x16} commands={report.Commands}";
        }

        private static string Verify(string path)
        {
            using var playback = Playback.Open(new Gems(), File.ReadAllBytes(path));
            int hashes = playback.Verify();
            return $"tick={playback.Tick} hash={playback.State.Hash(playback.Tick):x16} hashes={hashes}";
        }
    }
}
