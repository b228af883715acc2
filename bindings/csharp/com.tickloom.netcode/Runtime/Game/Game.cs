// What a game implements.

using System;
using System.Collections.Generic;
using System.Linq;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>A game's name, version and defaults. Joining, replays and referees compare it.</summary>
    public sealed class GameInfo
    {
        /// <summary>Raise the version whenever a change gives another state for the same commands.</summary>
        public GameInfo(string name, uint version) => (Name, Version) = (name, version);

        /// <summary>The game's name.</summary>
        public string Name { get; }

        /// <summary>The game's version.</summary>
        public uint Version { get; }

        /// <summary>The ticks in a second, from 1 to 240.</summary>
        public uint TickRate { get; set; } = 30;

        /// <summary>A hash of the data that the simulation reads, such as maps, or 0 for none.</summary>
        public ulong Content { get; set; }

        /// <summary>
        /// Turn it off if the simulation uses only integers and <see cref="Fixed"/>. The game then shares
        /// rooms with builds whose floats differ, such as the Unity editor's.
        /// </summary>
        public bool UsesFloats { get; set; } = true;

        /// <summary>The rules of this game's rooms, unless their creator says otherwise.</summary>
        public Rules Rules { get; set; } = new Rules();
    }

    /// <summary>The command or the event of a game that has none.</summary>
    public readonly struct None
    {
    }

    /// <summary>The part of a game that does not depend on its commands and events.</summary>
    public abstract class Game
    {
        private protected Game(GameInfo info, Description command, Description @event) =>
            (Info, CommandType, EventType) = (info ?? throw new ArgumentNullException(nameof(info)), command, @event);

        /// <summary>The game's name, version and defaults.</summary>
        public GameInfo Info { get; }

        internal Description CommandType { get; }

        internal Description EventType { get; }

        internal List<(string Name, Description Item, bool IsArray)> Parts { get; } = new();

        /// <summary>
        /// Says why the game cannot play a setup, or returns null. Setups come from other machines, so
        /// refuse whatever <see cref="Start"/> would throw on.
        /// </summary>
        public virtual string? Refuse(Setup setup) => null;

        /// <summary>Makes the state at tick 0 out of one that is all zeros and empty arrays.</summary>
        public abstract void Start(State state, Setup setup);

        // The constraint is not `unmanaged`, whose compile error would not say which field is at fault.

        /// <summary>Adds one value to the state. Call it in the constructor.</summary>
        /// <exception cref="TickloomException">The struct holds a reference, which the message names.</exception>
        protected ValuePart<T> AddValue<T>(string name) where T : struct => new ValuePart<T>(Add<T>(name, false));

        /// <summary>Adds a growable array to the state. Call it in the constructor.</summary>
        /// <exception cref="TickloomException">The struct holds a reference, which the message names.</exception>
        protected ArrayPart<T> AddArray<T>(string name) where T : struct => new ArrayPart<T>(Add<T>(name, true));

        internal void CheckFloats()
        {
            string? field = Parts.Select(part => part.Item.FirstFloat).FirstOrDefault(path => path != null);
            if (!Info.UsesFloats && field != null)
            {
                throw new TickloomException(ErrorCode.Description, $"`{field}` is a float, but the game's UsesFloats is off; use Fixed");
            }
        }

        private int Add<T>(string name, bool isArray) where T : struct
        {
            Parts.Add((name, Description.Of<T>(), isArray));
            return Parts.Count - 1;
        }
    }

    /// <summary>
    /// The rules of a game. They may read their arguments and constants, and nothing else: whatever
    /// changes belongs in the state, because a step runs again when a prediction was wrong.
    /// </summary>
    /// <typeparam name="TCommand">What a player can order. It travels as the same Rust struct would.</typeparam>
    /// <typeparam name="TEvent">What a step tells sounds and effects, in at most 64 KiB.</typeparam>
    public abstract class Game<TCommand, TEvent> : Game
        where TCommand : unmanaged
        where TEvent : unmanaged
    {
        /// <summary>Makes a game whose state has no parts yet.</summary>
        protected Game(GameInfo info) : base(info, Description.Of<TCommand>(), Description.Of<TEvent>())
        {
        }

        /// <summary>
        /// Advances the state by one tick. A command that makes no sense must do nothing. An exception
        /// comes out of the call that ran the step, and ends that session.
        /// </summary>
        public abstract void Step(State state, Step<TCommand, TEvent> step);
    }
}
