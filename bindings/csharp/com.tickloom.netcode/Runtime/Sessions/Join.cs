// Which match to join, as what, and with which settings.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>What a session does in its match.</summary>
    public enum Role
    {
        /// <summary>Takes seats. Without a room, this asks for a quick match.</summary>
        Player,
        /// <summary>Watches sealed ticks, a little behind the players.</summary>
        Spectator,
        /// <summary>Decides disputes. Without a room, it stands by until the relay has one.</summary>
        Referee,
    }

    /// <summary>Which match to join, as what, and with which settings.</summary>
    public sealed class Join
    {
        /// <summary>An input delay that follows the link.</summary>
        public const uint AutomaticDelay = uint.MaxValue;

        private ulong? arithmetic;

        /// <summary>What to join as.</summary>
        public Role Role { get; set; }

        /// <summary>How many seats a player takes.</summary>
        public byte Seats { get; set; } = 1;

        /// <summary>The room's name.</summary>
        public string? Room { get; set; }

        /// <summary>In a quick match, meets only those who name the same pool.</summary>
        public string? Pool { get; set; }

        /// <summary>A join token, or a referee's credential.</summary>
        public string? Token { get; set; }

        /// <summary>Names this build in desync reports.</summary>
        public string? Build { get; set; }

        /// <summary>Creates the room from this if it does not exist.</summary>
        public Setup? Setup { get; set; }

        /// <summary>Gives a room that is created other rules than the game's.</summary>
        public Rules? Rules { get; set; }

        /// <summary>Has a room that is created go on from what <see cref="Session.Save"/> gave.</summary>
        public ReadOnlyMemory<byte> SavedState { get; set; }

        /// <summary>An earlier session's <see cref="Session.Secret"/>, to take its seats back.</summary>
        public ReadOnlyMemory<byte> Secret { get; set; }

        /// <summary>
        /// Must be equal for all in a room. Unless it is set, it is <see cref="Numerics.RuntimeArithmetic"/>, or 0
        /// for a game without <see cref="GameInfo.UsesFloats"/>. Mix in a hash of any other arithmetic that the
        /// game relies on, such as Burst's.
        /// </summary>
        public ulong Arithmetic
        {
            get => arithmetic ?? Numerics.RuntimeArithmetic();
            set => arithmetic = value;
        }

        /// <summary>How many ticks a player's own commands wait, or <see cref="AutomaticDelay"/>.</summary>
        public uint InputDelay { get; set; }

        /// <summary>An update starts no further step once it has worked this long: 12 ms by default.</summary>
        public TimeSpan? TimeBudget { get; set; }

        /// <summary>The most steps in one update. It is the only bound on an update at the caller's time.</summary>
        public uint? StepBudget { get; set; }

        /// <summary>Snapshots only every so many ticks, up to 20.</summary>
        public uint SnapshotInterval { get; set; } = 1;

        /// <summary>Thins old snapshots out past this many bytes: 128 MiB by default.</summary>
        public uint? SnapshotMemory { get; set; }

        /// <summary>Delivers events only once they are confirmed.</summary>
        public bool ConfirmedEventsOnly { get; set; }

        /// <summary>Produces a replay file as the match goes: see <see cref="Session.Recorded"/>.</summary>
        public bool Record { get; set; }

        /// <summary>Runs the sync test on every sealed tick, and reports its first fault as a notice.</summary>
        public bool SyncTest { get; set; }

        /// <summary>The seats to ask for, where bit N is seat N. By default it takes the lowest that are free.</summary>
        public ulong WantedSeats { get; set; }

        /// <summary>The name that the others see, of at most 64 bytes.</summary>
        public string? Name { get; set; }

        /// <summary>In a quick match, keeps those who give this code on one team of this size.</summary>
        public (string Code, byte Size)? Party { get; set; }

        /// <summary>A loadout to bring for this session's seats. It needs a room with a lobby.</summary>
        public ReadOnlyMemory<byte> Loadout { get; set; }

        /// <summary>Fails once no relay has answered for this long: about 8 minutes by default.</summary>
        public TimeSpan? GiveUpAfter { get; set; }

        /// <summary>Stays in the lobby until <see cref="Tickloom.Lobby.SetReady"/>, and gives a new room a lobby.</summary>
        public bool Lobby { get; set; }

        /// <summary>Has the start wait until <see cref="Session.SetLoaded"/> says 100.</summary>
        public bool Loading { get; set; }

        /// <summary>Never creates the room. If its match is over, the refusal is "room closed".</summary>
        public bool ExistingOnly { get; set; }

        /// <summary>Runs exactly one tick in each update, where updates come at about the tick rate.</summary>
        public bool OneTickPerFrame { get; set; }

        internal unsafe NativeJoin* ToNative(Allocations memory, GameInfo game)
        {
            byte[] secret = Secret.IsEmpty ? new byte[Native.SecretSize] : Secret.ToArray();
            if (Secret.IsEmpty)
            {
                System.Security.Cryptography.RandomNumberGenerator.Fill(secret);
            }
            else if (secret.Length != Native.SecretSize)
            {
                throw new TickloomException(ErrorCode.Argument, $"a secret has {Native.SecretSize} bytes, not {secret.Length}");
            }
            return memory.Value(new NativeJoin
            {
                StructSize = sizeof(NativeJoin),
                Role = (uint)Role,
                Room = memory.Text(Room),
                Pool = memory.Text(Pool),
                Token = memory.Text(Token),
                Build = memory.Text(Build),
                Setup = Setup == null ? null : Setup.ToNative(memory),
                Rules = Rules == null ? null : memory.Value(Rules.Values),
                SavedState = memory.Array(SavedState.Span),
                SavedStateSize = (nuint)SavedState.Length,
                Secret = memory.Array<byte>(secret),
                Arithmetic = game.UsesFloats ? Arithmetic : arithmetic ?? 0,
                InputDelay = InputDelay,
                TimeBudgetUs = checked((uint)Native.Microseconds(TimeBudget ?? TimeSpan.Zero)),
                StepBudget = StepBudget ?? 0,
                SnapshotInterval = SnapshotInterval,
                SnapshotMemory = SnapshotMemory ?? 0,
                Seats = Seats,
                ConfirmedEventsOnly = Native.Flag(ConfirmedEventsOnly),
                Record = Native.Flag(Record),
                SyncTest = Native.Flag(SyncTest),
                WantedSeats = WantedSeats,
                Name = memory.Text(Name),
                Party = memory.Text(Party?.Code),
                PartySize = Party?.Size ?? 0,
                Loadout = memory.Array(Loadout.Span),
                LoadoutSize = (nuint)Loadout.Length,
                GiveUpAfterMs = Native.Milliseconds(GiveUpAfter ?? TimeSpan.Zero),
                Lobby = Native.Flag(Lobby),
                Loading = Native.Flag(Loading),
                ExistingOnly = Native.Flag(ExistingOnly),
                OneTickPerFrame = Native.Flag(OneTickPerFrame),
            });
        }
    }
}
