// What an update brings: events and notices.

using System;
using System.Text;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>Every event comes once as predicted, and then once as confirmed or as cancelled.</summary>
    public enum EventStage
    {
        /// <summary>It has happened, as far as this session knows. Play the sound.</summary>
        Predicted = 1,
        /// <summary>It has happened for everyone. Award the achievement.</summary>
        Confirmed,
        /// <summary>It did not happen after all, or not on that tick. Fade the sound out.</summary>
        Cancelled,
    }

    /// <summary>Something that a step emitted, or news about it.</summary>
    public readonly struct Event<T> where T : unmanaged
    {
        internal Event(in NativeEvent native, T value) =>
            (Id, Tick, Stage, Value) = (native.Id, native.Tick, (EventStage)native.Stage, value);

        /// <summary>The same for an event's prediction and for its confirmation or cancellation.</summary>
        public ulong Id { get; }

        /// <summary>The tick on which it happened.</summary>
        public uint Tick { get; }

        /// <summary>How sure it is.</summary>
        public EventStage Stage { get; }

        /// <summary>What the step emitted.</summary>
        public T Value { get; }
    }

    /// <summary>What a notice is about. Ignore a kind that you do not know.</summary>
    public enum NoticeKind
    {
        /// <summary>A player comes or goes on a tick.</summary>
        Presence = 1,
        /// <summary>A player has sent some bytes. Treat them as untrusted.</summary>
        Chat,
        /// <summary>A player's state differed from the agreed one on a tick.</summary>
        LostVote,
        /// <summary>This session's state differs from the agreed one, and it has begun to heal.</summary>
        Desynced,
        /// <summary>It has the agreed state again. The text names the fields that were wrong.</summary>
        Healed,
        /// <summary>The sync test has found a fault, which the text describes.</summary>
        SyncFault,
        /// <summary>The simulation cannot keep up.</summary>
        TooSlow,
        /// <summary>Another spectator has sent some bytes. Treat them and its name as untrusted.</summary>
        SpectatorChat,
        /// <summary>The lobby has not taken a change, since another player's came first. The text says why.</summary>
        LobbyRefused,
        /// <summary>A quick match has fallen through before its start, and the session is in the queue again.</summary>
        Requeued,
        /// <summary>The room was there already, and does not go on from <see cref="Join.SavedState"/>.</summary>
        SaveUnused,
        /// <summary>A rematch has begun. The session has forgotten the last match, and starts a new recording.</summary>
        Rematch,
        /// <summary>A player has changed the speed.</summary>
        Speed,
        /// <summary>The vote on a tick has agreed that a player is defeated.</summary>
        Defeated,
        /// <summary>The link to the relay is slower than the room's grace allows.</summary>
        SlowLink,
    }

    /// <summary>Something that happened outside the simulation. Its kind says what is set.</summary>
    public readonly struct Notice
    {
        private readonly NativeNotice native;

        internal unsafe Notice(in NativeNotice native) =>
            (this.native, Bytes, Name) = (native, Native.Bytes(native.Text, native.TextSize).ToArray(), Native.Text(native.Name));

        /// <summary>What it is about.</summary>
        public NoticeKind Kind => (NoticeKind)native.Kind;

        /// <summary>Who.</summary>
        public int? Player => Native.Player(native.Player);

        /// <summary>When.</summary>
        public uint Tick => native.Tick;

        /// <summary>How a player comes or goes.</summary>
        public Presence? Presence => Kind == NoticeKind.Presence ? (Presence)native.Presence : null;

        /// <summary>By how many ticks the simulation is behind.</summary>
        public uint Behind => native.Behind;

        /// <summary>Whether only the sender's team got a message.</summary>
        public bool TeamOnly => native.TeamOnly != 0;

        /// <summary>A spectator's name.</summary>
        public string? Name { get; }

        /// <summary>The new speed, in percent.</summary>
        public uint Speed => native.Speed;

        /// <summary>The input delay that would make up for a slow link, in ticks.</summary>
        public uint NeededDelay => native.NeededDelay;

        /// <summary>A message, or a description.</summary>
        public ReadOnlyMemory<byte> Bytes { get; }

        /// <summary>The bytes, read as UTF-8.</summary>
        public string Text => Encoding.UTF8.GetString(Bytes.Span);
    }
}
