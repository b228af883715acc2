// Takes the native library's callbacks to a game, and the game's exceptions back to its caller.

using System;
using System.Linq;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Tickloom.Interop
{
    /// <summary>Ahead-of-time compilers know this attribute by its name, in any namespace.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => _ = type;
    }

    /// <summary>
    /// One game in one match. Its callbacks are static methods of a class that is not generic, and
    /// find their object through the user pointer, as ahead-of-time compilation demands.
    /// </summary>
    internal abstract unsafe class Bridge
    {
        // Kept in fields, so that the collector never takes what the native side points to.
        private static readonly AcceptCallback AcceptDelegate = OnAccept;
        private static readonly StartCallback StartDelegate = OnStart;
        private static readonly StepCallback StepDelegate = OnStep;
        private static readonly BotCallback BotDelegate = OnBot;

        private GCHandle self;
        private ExceptionDispatchInfo? thrown;

        protected Bridge(Game game) => Game = game;

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void AcceptCallback(IntPtr user, NativeSetup* setup);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void StartCallback(IntPtr user, IntPtr state, NativeSetup* setup);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void StepCallback(IntPtr user, IntPtr state, NativeStep* step);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void BotCallback(IntPtr user, IntPtr state, byte player, Rng* rng, IntPtr turn);

        public static void* BotPointer => (void*)Marshal.GetFunctionPointerForDelegate(BotDelegate);

        public Game Game { get; }

        /// <summary>What the match started from, so that no step has to copy it.</summary>
        public Setup? Setup { get; private set; }

        /// <summary>Counts the times at which the states that were handed out became invalid.</summary>
        public int Generation { get; set; }

        /// <summary>Like <see cref="TickloomException.Check"/>, for a call that may have run the game.</summary>
        public bool Check(uint code)
        {
            ExceptionDispatchInfo? exception = thrown;
            thrown = null;
            exception?.Throw();
            return TickloomException.Check(code);
        }

        /// <summary>The game for the native side, which may call it until <see cref="Release"/>.</summary>
        public NativeGame* Lend(Allocations memory)
        {
            Game.CheckFloats();
            NativePart[] parts = Game.Parts.Select(part => new NativePart
            {
                StructSize = sizeof(NativePart),
                Kind = part.Item.Kind,
                Name = memory.Text(part.Name),
                Type = part.Item.ToNative(memory),
                IsArray = Native.Flag(part.IsArray),
            }).ToArray();
            self = GCHandle.Alloc(this);
            return memory.Value(new NativeGame
            {
                StructSize = sizeof(NativeGame),
                Name = memory.Text(Game.Info.Name),
                Version = Game.Info.Version,
                TickRate = Game.Info.TickRate,
                Content = Game.Info.Content,
                Rules = memory.Value(Game.Info.Rules.Values),
                Parts = memory.Array<NativePart>(parts),
                PartCount = (nuint)parts.Length,
                Command = Game.CommandType.ToNative(memory),
                Event = Game.EventType.ToNative(memory),
                Language = Native.TICKLOOM_LANGUAGE_CSHARP,
                User = (void*)GCHandle.ToIntPtr(self),
                Accept = (void*)Marshal.GetFunctionPointerForDelegate(AcceptDelegate),
                Start = (void*)Marshal.GetFunctionPointerForDelegate(StartDelegate),
                Step = (void*)Marshal.GetFunctionPointerForDelegate(StepDelegate),
            });
        }

        public void Release()
        {
            Generation++;
            if (self.IsAllocated)
            {
                self.Free();
            }
        }

        protected abstract void Step(State state, NativeStep* step);

        protected abstract void Bot(ReadOnlyState state, int player, ref Rng rng, IntPtr turn);

        private static Bridge From(IntPtr user) => (Bridge)GCHandle.FromIntPtr(user).Target;

        private static void Fail(string message)
        {
            using var memory = new Allocations();
            Native.tickloom_fail(memory.Text(message.Replace('\0', ' ')));
        }

        // An exception must not unwind through native frames, so it waits for Check.
        private void Fail(Exception exception)
        {
            thrown ??= ExceptionDispatchInfo.Capture(exception);
            Fail($"{exception.GetType().Name}: {exception.Message}");
        }

        [MonoPInvokeCallback(typeof(AcceptCallback))]
        private static void OnAccept(IntPtr user, NativeSetup* setup)
        {
            Bridge bridge = From(user);
            try
            {
                if (bridge.Game.Refuse(new Setup(*setup)) is string reason)
                {
                    Fail(reason);
                }
            }
            catch (Exception exception)
            {
                bridge.Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(StartCallback))]
        private static void OnStart(IntPtr user, IntPtr state, NativeSetup* setup)
        {
            Bridge bridge = From(user);
            try
            {
                bridge.Game.Start(new State(bridge, state), bridge.Setup = new Setup(*setup));
            }
            catch (Exception exception)
            {
                bridge.Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(StepCallback))]
        private static void OnStep(IntPtr user, IntPtr state, NativeStep* step)
        {
            Bridge bridge = From(user);
            try
            {
                bridge.Step(new State(bridge, state), step);
            }
            catch (Exception exception)
            {
                bridge.Fail(exception);
            }
        }

        [MonoPInvokeCallback(typeof(BotCallback))]
        private static void OnBot(IntPtr user, IntPtr state, byte player, Rng* rng, IntPtr turn)
        {
            Bridge bridge = From(user);
            try
            {
                bridge.Bot(new ReadOnlyState(bridge, state), player, ref *rng, turn);
            }
            catch (Exception exception)
            {
                bridge.Fail(exception);
            }
        }
    }

    internal sealed unsafe class Bridge<TCommand, TEvent> : Bridge
        where TCommand : unmanaged
        where TEvent : unmanaged
    {
        private readonly Game<TCommand, TEvent> game;
        private readonly Bot<TCommand>? bot;

        public Bridge(Game<TCommand, TEvent> game, Bot<TCommand>? bot = null)
            : base(game ?? throw new ArgumentNullException(nameof(game))) =>
            (this.game, this.bot) = (game, bot);

        protected override void Step(State state, NativeStep* step) =>
            game.Step(state, new Step<TCommand, TEvent>(step, Setup!));

        protected override void Bot(ReadOnlyState state, int player, ref Rng rng, IntPtr turn)
        {
            if (bot!(state, player, ref rng) is TCommand command)
            {
                TickloomException.Check(Native.tickloom_turn_submit(turn, &command, (nuint)sizeof(TCommand), null, 0));
            }
        }
    }
}
