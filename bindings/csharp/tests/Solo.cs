// An offline match for one player, under a clock that the test moves.

using System;

namespace Tickloom.Tests;

internal sealed class Solo<TCommand, TEvent> : IDisposable
    where TCommand : unmanaged
    where TEvent : unmanaged
{
    private TimeSpan now;

    public Solo(Game<TCommand, TEvent> game, Join? join = null)
    {
        Session = Tickloom.Session.Offline(game, join ?? new Join { Setup = new Setup(1, 1) });
        while (!Session.TryGetState(out _))
        {
            Assert.Equal(null, Session.Failure);
            Run(1);
        }
    }

    public Session<TCommand, TEvent> Session { get; }

    public ReadOnlyState State => Session.TryGetState(out ReadOnlyState state) ? state : default;

    public void Run(int frames)
    {
        for (int frame = 0; frame < frames; frame++)
        {
            Session.Update(now += TimeSpan.FromMilliseconds(10));
        }
    }

    public void Dispose() => Session.Dispose();
}
