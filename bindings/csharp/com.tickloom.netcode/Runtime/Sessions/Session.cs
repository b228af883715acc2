// One machine's part in a match.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>
    /// One machine's part in a match, as a player, a spectator or a referee. A frame is submitting,
    /// <see cref="Update()"/>, and drawing the state. A session serves one thread at a time.
    /// </summary>
    public abstract unsafe class Session : IDisposable, IItemSource<Notice>, IItemSource<Participant>, IItemSource<Peer>
    {
        private protected Session(Bridge bridge, Handle.Create create)
        {
            Handle = new Handle(bridge, create, Native.tickloom_session_destroy);
            (Lobby, Training) = (new Lobby(Handle), new Training(Handle));
        }

        /// <summary>The native library's version, such as "0.2.0".</summary>
        public static string LibraryVersion => Native.Text(Native.tickloom_version())!;

        /// <summary>The controls of the room's lobby.</summary>
        public Lobby Lobby { get; }

        /// <summary>The controls of an offline session's training mode.</summary>
        public Training Training { get; }

        /// <summary>The players in the room, this one included.</summary>
        public Items<Participant> Participants => new Items<Participant>(this);

        /// <summary>How the way to each other player stands, in a room of up to four machines.</summary>
        public Items<Peer> Peers => new Items<Peer>(this);

        /// <summary>Where the session stands, as of the last update.</summary>
        public Status Status => new Status(ReadStatus());

        /// <summary>The room's name, once it is known.</summary>
        public string? Room => Native.Text(ReadStatus().Room);

        /// <summary>Why the session has failed, if it has.</summary>
        public string? Failure => Native.Text(ReadStatus().Failure);

        /// <summary>If the relay refused it, the reason's name, such as "token expired". These never change.</summary>
        public string? Refusal => Native.Text(ReadStatus().Refusal);

        /// <summary>The key to this session's seats. Store it with the room to resume after a restart.</summary>
        public ReadOnlyMemory<byte> Secret
        {
            get
            {
                NativeStatus status = ReadStatus();
                return new ReadOnlySpan<byte>(status.Secret, Native.SecretSize).ToArray();
            }
        }

        /// <summary>What the match starts from, once the session is in a room. In a lobby it can still change.</summary>
        public Setup? Setup
        {
            get
            {
                // Once there is a state, the copy that the game started from is right, and makes no garbage.
                var setup = new NativeSetup { StructSize = sizeof(NativeSetup) };
                bool isOpen = !Handle.IsClosed && Native.tickloom_session_state(Handle) == IntPtr.Zero;
                return isOpen && Native.tickloom_session_setup(Handle, &setup) == Native.Ok ? new Setup(setup) : Handle.Bridge.Setup;
            }
        }

        /// <summary>How the match ended, once it has.</summary>
        public MatchResult? Result
        {
            get
            {
                var result = new NativeResult { StructSize = sizeof(NativeResult) };
                bool hasEnded = Check(Native.tickloom_session_result(Handle, &result));
                return hasEnded ? new MatchResult(&result, Setup!.PlayerCount) : null;
            }
        }

        /// <summary>Figures for an overlay.</summary>
        public Stats Stats
        {
            get
            {
                var stats = new NativeStats { StructSize = sizeof(NativeStats) };
                Check(Native.tickloom_session_stats(Handle, &stats));
                return new Stats(stats);
            }
        }

        /// <summary>What the last update learned outside the simulation: comings and goings, chat, desyncs.</summary>
        public Items<Notice> Notices => new Items<Notice>(this);

        /// <summary>The bytes that the last update added to the replay file. They last until the next.</summary>
        public ReadOnlySpan<byte> Recorded
        {
            get
            {
                void* data;
                nuint size;
                Check(Native.tickloom_session_recorded(Handle, &data, &size));
                return Native.Bytes(data, size);
            }
        }

        private protected Handle Handle { get; }

        /// <summary>
        /// Joins a match on a relay. What goes wrong later, such as a relay that cannot be reached or
        /// that refuses, shows as <see cref="Phase.Failed"/>.
        /// </summary>
        public static Session<TCommand, TEvent> Connect<TCommand, TEvent>(Game<TCommand, TEvent> game, string url, Join join)
            where TCommand : unmanaged
            where TEvent : unmanaged =>
            new Session<TCommand, TEvent>(game, (memory, native, created) =>
                Native.tickloom_session_connect(native, memory.Text(url), join.ToNative(memory, game.Info), created));

        /// <summary>Starts the match that a join would create, with no socket, and owns all its seats.</summary>
        public static Session<TCommand, TEvent> Offline<TCommand, TEvent>(Game<TCommand, TEvent> game, Join join)
            where TCommand : unmanaged
            where TEvent : unmanaged =>
            new Session<TCommand, TEvent>(game, (memory, native, created) =>
                Native.tickloom_session_offline(native, join.ToNative(memory, game.Info), created));

        /// <summary>Makes a session whose caller supplies the datagrams and the time.</summary>
        public static HostedSession<TCommand, TEvent> Hosted<TCommand, TEvent>(Game<TCommand, TEvent> game, Join join)
            where TCommand : unmanaged
            where TEvent : unmanaged =>
            new HostedSession<TCommand, TEvent>(game, (memory, native, created) =>
                Native.tickloom_session_hosted(native, join.ToNative(memory, game.Info), created));

        /// <summary>
        /// Reads what has arrived, corrects wrong predictions, runs the game up to the present, and
        /// sends. It never waits for the network. What the game throws comes out here.
        /// </summary>
        public void Update() => MoveOn(Native.tickloom_session_update(Handle));

        /// <summary>Updates a hosted or an offline session at the caller's time, from any fixed zero.</summary>
        public void Update(TimeSpan now) => MoveOn(Native.tickloom_session_update_at(Handle, Native.Microseconds(now)));

        /// <summary>The state to draw, once the session is in a room. It is a prediction until the match ends.</summary>
        public bool TryGetState(out ReadOnlyState state)
        {
            IntPtr pointer = Native.tickloom_session_state(Handle);
            if (pointer == IntPtr.Zero)
            {
                // Null also stands for an error, which any other call throws.
                _ = ReadStatus();
            }
            state = pointer == IntPtr.Zero ? default : new ReadOnlyState(Handle.Bridge, pointer);
            return pointer != IntPtr.Zero;
        }

        /// <summary>The newest state that the players have agreed on, for <see cref="Join.SavedState"/>.</summary>
        public byte[]? Save()
        {
            void* data;
            nuint size;
            return Check(Native.tickloom_session_save(Handle, &data, &size)) ? Native.Bytes(data, size).ToArray() : null;
        }

        /// <summary>Like <see cref="Save"/>, of the confirmed tick, which in a pause is the one on the screen.</summary>
        public byte[]? SaveConfirmed()
        {
            void* data;
            nuint size;
            return Check(Native.tickloom_session_save_confirmed(Handle, &data, &size)) ? Native.Bytes(data, size).ToArray() : null;
        }

        /// <summary>Sends up to 512 bytes to the other players. They are not part of the match.</summary>
        public void Chat(ReadOnlySpan<byte> message, bool teamOnly = false)
        {
            fixed (byte* bytes = message)
            {
                Check(Native.tickloom_session_chat(Handle, Native.Flag(teamOnly), bytes, (nuint)message.Length));
            }
        }

        /// <summary>For a spectator: sends up to 512 bytes to the other spectators.</summary>
        public void ChatToSpectators(ReadOnlySpan<byte> message)
        {
            fixed (byte* bytes = message)
            {
                Check(Native.tickloom_session_chat_to_spectators(Handle, bytes, (nuint)message.Length));
            }
        }

        /// <summary>Says how much of the match is loaded, in percent, while <see cref="Status.IsLoading"/>.</summary>
        public void SetLoaded(int percent) => Check(Native.tickloom_session_set_loaded(Handle, (byte)Math.Clamp(percent, 0, 100)));

        /// <summary>Asks to play again. Once all who have stayed have asked, each gets <see cref="NoticeKind.Rematch"/>.</summary>
        public void Rematch() => Check(Native.tickloom_session_rematch(Handle));

        /// <summary>Asks for another speed, from 25 to 400 percent, if <see cref="Rules.SpeedControl"/> allows it.</summary>
        public void SetSpeed(uint percent) => Check(Native.tickloom_session_set_speed(Handle, percent));

        /// <summary>Allows direct links to the other players, who then learn this machine's addresses. Ask the player first.</summary>
        public void AllowDirectLinks(bool isAllowed) => Check(Native.tickloom_session_allow_direct_links(Handle, Native.Flag(isAllowed)));

        /// <summary>Asks to stop the clock, for as long as this session's allowance lasts.</summary>
        public void Pause() => Check(Native.tickloom_session_pause(Handle));

        /// <summary>Ends any player's pause.</summary>
        public void Resume() => Check(Native.tickloom_session_resume(Handle));

        /// <summary>Changes the input delay, to a number of ticks or to <see cref="Join.AutomaticDelay"/>.</summary>
        public void SetInputDelay(uint ticks) => Check(Native.tickloom_session_set_input_delay(Handle, ticks));

        /// <summary>Puts a bad link in front of an online session's real one, to test with.</summary>
        /// <param name="roundTrip">What it adds to the round trip.</param>
        /// <param name="loss">The share of datagrams that it loses in each direction, from 0 to 1.</param>
        /// <param name="jitter">How much the delay varies.</param>
        /// <param name="seed">Picks which datagrams.</param>
        public void Shape(TimeSpan roundTrip, float loss, TimeSpan jitter = default, ulong seed = 0)
        {
            var link = new NativeLink
            {
                StructSize = sizeof(NativeLink),
                RoundTripMs = Native.Milliseconds(roundTrip),
                JitterMs = Native.Milliseconds(jitter),
                Loss = loss,
                Seed = seed,
            };
            Check(Native.tickloom_session_shape(Handle, &link));
        }

        /// <summary>Gives up the seats without blocking. Keep updating until the status is settled.</summary>
        public void Quit() => Check(Native.tickloom_session_quit(Handle));

        /// <summary>Gives up any seats, which blocks for about a round trip and at most 3 s, and disposes.</summary>
        public void Close()
        {
            MoveOn(Native.tickloom_session_close(Handle));
            Dispose();
        }

        /// <summary>Frees the session. Unless it has quit, the relay holds its seats for a return.</summary>
        public void Dispose()
        {
            Handle.Dispose();
            GC.SuppressFinalize(this);
        }

        bool IItemSource<Notice>.TryGet(int index, out Notice item)
        {
            var notice = new NativeNotice { StructSize = sizeof(NativeNotice) };
            bool found = Check(Native.tickloom_session_notice(Handle, (nuint)index, &notice));
            item = new Notice(notice);
            return found;
        }

        bool IItemSource<Participant>.TryGet(int index, out Participant item)
        {
            var participant = new NativeParticipant { StructSize = sizeof(NativeParticipant) };
            bool found = Check(Native.tickloom_session_participant(Handle, (nuint)index, &participant));
            item = new Participant(participant);
            return found;
        }

        bool IItemSource<Peer>.TryGet(int index, out Peer item)
        {
            var peer = new NativePeer { StructSize = sizeof(NativePeer) };
            bool found = Check(Native.tickloom_session_peer(Handle, (nuint)index, &peer));
            item = new Peer(peer);
            return found;
        }

        private protected bool Check(uint code) => Handle.Bridge.Check(code);

        private void MoveOn(uint code)
        {
            Handle.Bridge.Generation++;
            Check(code);
        }

        private NativeStatus ReadStatus() => Status.Read(Handle);
    }

    /// <summary>A session, with its game's commands and events.</summary>
    public unsafe class Session<TCommand, TEvent> : Session, IItemSource<Event<TEvent>>
        where TCommand : unmanaged
        where TEvent : unmanaged
    {
        internal Session(Game<TCommand, TEvent> game, Handle.Create create)
            : base(new Bridge<TCommand, TEvent>(game), create)
        {
        }

        /// <summary>The events of the last update, in the order in which they became known.</summary>
        public Items<Event<TEvent>> Events => new Items<Event<TEvent>>(this);

        /// <summary>
        /// Gives a command for this session's first seat. It shows on the next tick and lands exactly
        /// once. A tail of bytes, such as a list of units, may follow it, up to 64 KiB in all.
        /// </summary>
        public void Submit(TCommand command, ReadOnlySpan<byte> tail = default) => Give(Native.NoPlayer, command, tail);

        /// <summary>Gives a command for one of this session's seats.</summary>
        public void SubmitAs(int player, TCommand command, ReadOnlySpan<byte> tail = default) =>
            Give(Native.Seat(player), command, tail);

        bool IItemSource<Event<TEvent>>.TryGet(int index, out Event<TEvent> item)
        {
            var about = new NativeEvent { StructSize = sizeof(NativeEvent) };
            TEvent value = default;
            bool found = Check(Native.tickloom_session_event(Handle, (nuint)index, &about, &value, (nuint)sizeof(TEvent)));
            item = new Event<TEvent>(about, value);
            return found;
        }

        private void Give(byte player, TCommand command, ReadOnlySpan<byte> tail)
        {
            fixed (byte* bytes = tail)
            {
                Check(Native.tickloom_session_submit_as(Handle, player, &command, (nuint)sizeof(TCommand), bytes, (nuint)tail.Length));
            }
        }
    }
}
