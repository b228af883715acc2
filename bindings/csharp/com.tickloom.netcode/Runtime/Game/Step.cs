// One tick, as a game sees it.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>One tick's inputs, and the place for what it has to say.</summary>
    public readonly unsafe ref struct Step<TCommand, TEvent>
        where TCommand : unmanaged
        where TEvent : unmanaged
    {
        private readonly NativeStep* step;

        internal Step(NativeStep* step, Setup setup)
        {
            this.step = step;
            Setup = setup;
        }

        /// <summary>The tick that this step produces. The first is 1.</summary>
        public uint Tick => step->Tick;

        /// <summary>The tick on which the match runs out of time. Finishing on it names a winner on points.</summary>
        public uint? LastTick => step->LastTick == 0 ? null : step->LastTick;

        /// <summary>The length of a tick in seconds.</summary>
        public float DeltaTime => step->Dt;

        /// <summary>The length of this tick in whole milliseconds, which add up without drift: 33, 33, 34.</summary>
        public int DeltaMilliseconds => (int)step->DtMs;

        /// <summary>What the match started from.</summary>
        public Setup Setup { get; }

        /// <summary>Who came and went on this tick. These happen before the commands.</summary>
        public PresenceEnumerator Presences => new PresenceEnumerator(step);

        /// <summary>This tick's commands: by seat, then in the order in which that seat gave them.</summary>
        public CommandEnumerator<TCommand> Commands => new CommandEnumerator<TCommand>(step, false);

        /// <summary>The commands that the game's backend has given, which no player can forge. They have no seat.</summary>
        public CommandEnumerator<TCommand> ServerCommands => new CommandEnumerator<TCommand>(step, true);

        /// <summary>Declares that a player can no longer win, not by forfeit either. The game must still finish the match.</summary>
        public void Defeat(int player) => TickloomException.Check(Native.tickloom_step_defeat(step, Native.Seat(player)));

        /// <summary>Tells sounds and effects of something, once, however often this tick is run again.</summary>
        public void Emit(TEvent value) =>
            TickloomException.Check(Native.tickloom_step_emit(step, &value, (nuint)sizeof(TEvent)));

        /// <summary>Makes this tick the match's last.</summary>
        /// <param name="ranks">A rank for each seat. 1 is the best, and no ranks make a draw.</param>
        /// <param name="data">Up to 256 bytes of the game's own, such as scores.</param>
        public void Finish(ReadOnlySpan<byte> ranks, ReadOnlySpan<byte> data = default)
        {
            fixed (byte* rankBytes = ranks, dataBytes = data)
            {
                TickloomException.Check(
                    Native.tickloom_step_finish(step, rankBytes, (nuint)ranks.Length, dataBytes, (nuint)data.Length));
            }
        }
    }

    /// <summary>A tick's comings and goings, for <c>foreach</c>.</summary>
    public unsafe ref struct PresenceEnumerator
    {
        private readonly NativeStep* step;
        private NativePresenceCursor cursor;

        internal PresenceEnumerator(NativeStep* step)
        {
            this.step = step;
            cursor = new NativePresenceCursor { StructSize = sizeof(NativePresenceCursor) };
        }

        /// <summary>Who, and what happened.</summary>
        public readonly (int Player, Presence Presence) Current => (cursor.Player, (Presence)cursor.Presence);

        /// <summary>Returns itself.</summary>
        public readonly PresenceEnumerator GetEnumerator() => this;

        /// <summary>Moves to the next, if there is one.</summary>
        public bool MoveNext()
        {
            fixed (NativePresenceCursor* next = &cursor)
            {
                return TickloomException.Check(Native.tickloom_step_next_presence(step, next));
            }
        }
    }

    /// <summary>One command, and who gave it.</summary>
    public readonly ref struct Command<T> where T : unmanaged
    {
        internal Command(int player, Name name, T value, ReadOnlySpan<byte> tail)
        {
            (Player, Name, Value) = (player, name, value);
            Tail = tail;
        }

        /// <summary>The seat that gave it, or -1 for a backend.</summary>
        public int Player { get; }

        /// <summary>The name for what a player's command makes. It stays the same if the command comes late.</summary>
        public Name Name { get; }

        /// <summary>What it orders. It comes from another machine, so any field may hold anything.</summary>
        public T Value { get; }

        /// <summary>The bytes that were sent after it.</summary>
        public ReadOnlySpan<byte> Tail { get; }

        /// <summary>For <c>foreach (var (player, value) in step.Commands)</c>.</summary>
        public void Deconstruct(out int player, out T value) => (player, value) = (Player, Value);
    }

    /// <summary>A tick's commands, for <c>foreach</c>.</summary>
    public unsafe ref struct CommandEnumerator<T> where T : unmanaged
    {
        private readonly NativeStep* step;
        private readonly bool isOfServer;
        private NativeCommandCursor cursor;
        private T value;

        internal CommandEnumerator(NativeStep* step, bool isOfServer)
        {
            this.step = step;
            this.isOfServer = isOfServer;
            (cursor, value) = (new NativeCommandCursor { StructSize = sizeof(NativeCommandCursor) }, default);
        }

        /// <summary>The command at hand.</summary>
        public readonly Command<T> Current =>
            new Command<T>(Native.Player(cursor.Player) ?? -1, new Name(cursor.Name), value, Native.Bytes(cursor.Tail, cursor.TailSize));

        /// <summary>Returns itself.</summary>
        public readonly CommandEnumerator<T> GetEnumerator() => this;

        /// <summary>Moves to the next, if there is one.</summary>
        public bool MoveNext()
        {
            fixed (NativeCommandCursor* next = &cursor)
            fixed (T* decoded = &value)
            {
                return TickloomException.Check(isOfServer
                    ? Native.tickloom_step_next_server_command(step, next, decoded, (nuint)sizeof(T))
                    : Native.tickloom_step_next_command(step, next, decoded, (nuint)sizeof(T)));
            }
        }
    }
}
