// Owns a native session or playback, and the game that it calls.

using System;
using System.Runtime.InteropServices;

namespace Tickloom.Interop
{
    internal sealed unsafe class Handle : SafeHandle
    {
        private readonly Func<IntPtr, uint> destroy;

        public Handle(Bridge bridge, Create create, Func<IntPtr, uint> destroy) : base(IntPtr.Zero, true)
        {
            (Bridge, this.destroy) = (bridge, destroy);
            using var memory = new Allocations();
            try
            {
                IntPtr created = IntPtr.Zero;
                uint code = create(memory, bridge.Lend(memory), &created);
                SetHandle(created);
                bridge.Check(code);
            }
            catch
            {
                Dispose();
                bridge.Release();
                throw;
            }
        }

        public delegate uint Create(Allocations memory, NativeGame* game, IntPtr* created);

        public Bridge Bridge { get; }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            uint code = destroy(handle);
            Bridge.Release();
            return code == Native.Ok;
        }
    }
}
