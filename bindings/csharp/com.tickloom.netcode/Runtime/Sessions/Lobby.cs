// A room's lobby, and who is in it.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>The kinds of change that a player may not make.</summary>
    [Flags]
    public enum Locks
    {
        /// <summary>Nothing is locked.</summary>
        None = 0,
        /// <summary>Moving to another seat.</summary>
        Seat = 1,
        /// <summary>Changing a team.</summary>
        Team = 2,
        /// <summary>Changing a loadout.</summary>
        Loadout = 4,
        /// <summary>Changing the options.</summary>
        Options = 8,
        /// <summary>Changing a seat's kind.</summary>
        Kind = 16,
        /// <summary>Removing a player, and passing the room on.</summary>
        Players = 32,
    }

    /// <summary>One machine in the room.</summary>
    public readonly struct Participant
    {
        private readonly NativeParticipant native;

        internal unsafe Participant(in NativeParticipant native) => (this.native, Name) = (native, Native.Text(native.Name) ?? "");

        /// <summary>Its seats. Bit N is seat N.</summary>
        public ulong Seats => native.Seats;

        /// <summary>Its name. A stranger chose it: show it as plain text, and never as rich text.</summary>
        public string Name { get; }

        /// <summary>Its round trip to the relay, once that is known.</summary>
        public TimeSpan? RoundTrip => native.RoundTripUs == 0 ? null : Native.FromMicroseconds(native.RoundTripUs);

        /// <summary>How much of the match it has loaded, in percent.</summary>
        public int Loaded => (int)native.Loaded;

        /// <summary>Whether the relay has heard it lately.</summary>
        public bool IsConnected => native.IsConnected != 0;

        /// <summary>Whether it has left for good.</summary>
        public bool HasLeft => native.HasLeft != 0;

        /// <summary>Whether it owns the room.</summary>
        public bool IsOwner => native.IsOwner != 0;

        /// <summary>Whether it has agreed to the lobby's present terms.</summary>
        public bool IsReady => native.IsReady != 0;

        /// <summary>Whether it has asked for a rematch.</summary>
        public bool WantsRematch => native.WantsRematch != 0;
    }

    /// <summary>
    /// The controls of a lobby. A change shows in <see cref="Session.Setup"/> after a round trip, and clears
    /// everyone's ready. One that the lobby or <see cref="Game.Refuse"/> forbids throws.
    /// </summary>
    public sealed unsafe class Lobby
    {
        private readonly Handle session;

        internal Lobby(Handle session) => this.session = session;

        /// <summary>What this player may not change.</summary>
        public Locks Locks => (Locks)Status.Read(session).Locks;

        /// <summary>Why the game refuses the present setup, if it does. Nobody is ready until that is mended.</summary>
        public string? SetupProblem => Native.Text(Status.Read(session).SetupProblem);

        /// <summary>Agrees to the terms, or takes that back. It needs <see cref="Join.Lobby"/>.</summary>
        public void SetReady(bool isReady) => session.Bridge.Check(Native.tickloom_session_set_ready(session, Native.Flag(isReady)));

        /// <summary>Moves from one's own seat to a free one.</summary>
        public void Move(int from, int to) => Change(Native.TICKLOOM_CHANGE_MOVE, from, Native.Seat(to));

        /// <summary>Puts a seat on a team.</summary>
        public void SetTeam(int seat, byte team) => Change(Native.TICKLOOM_CHANGE_TEAM, seat, team);

        /// <summary>Gives a seat another loadout, of at most 1 KiB.</summary>
        public void SetLoadout(int seat, ReadOnlySpan<byte> loadout) => Change(Native.TICKLOOM_CHANGE_LOADOUT, seat, data: loadout);

        /// <summary>For the owner: replaces the game's options, of at most 16 KiB.</summary>
        public void SetOptions(ReadOnlySpan<byte> options) => Change(Native.TICKLOOM_CHANGE_OPTIONS, 0, data: options);

        /// <summary>For the owner: opens a free seat, closes it, or gives it to the computer.</summary>
        public void SetKind(int seat, SeatKind kind) => Change(Native.TICKLOOM_CHANGE_KIND, seat, checked((byte)kind));

        /// <summary>For the owner: removes the player in a seat, who cannot come back.</summary>
        public void Remove(int seat) => Change(Native.TICKLOOM_CHANGE_REMOVE, seat);

        /// <summary>For the owner: passes the room on to the player in a seat.</summary>
        public void SetOwner(int seat) => Change(Native.TICKLOOM_CHANGE_OWNER, seat);

        private void Change(uint kind, int seat, byte value = 0, ReadOnlySpan<byte> data = default)
        {
            fixed (byte* bytes = data)
            {
                var change = new NativeLobbyChange
                {
                    StructSize = sizeof(NativeLobbyChange),
                    Kind = kind,
                    Seat = Native.Seat(seat),
                    Value = value,
                    Data = bytes,
                    DataSize = (nuint)data.Length,
                };
                session.Bridge.Check(Native.tickloom_session_change_lobby(session, &change));
            }
        }
    }
}
