// Native memory for the arguments of one call.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickloom.Interop
{
    internal sealed unsafe class Allocations : IDisposable
    {
        private readonly List<IntPtr> blocks = new List<IntPtr>();

        /// <summary>Returns null for no items.</summary>
        public T* Array<T>(ReadOnlySpan<T> items) where T : unmanaged
        {
            if (items.IsEmpty)
            {
                return null;
            }
            IntPtr block = Marshal.AllocHGlobal(checked(items.Length * sizeof(T)));
            blocks.Add(block);
            items.CopyTo(new Span<T>((void*)block, items.Length));
            return (T*)block;
        }

        public T* Value<T>(T value) where T : unmanaged => Array(new ReadOnlySpan<T>(&value, 1));

        public byte* Text(string? text)
        {
            if (text != null && text.Contains('\0'))
            {
                throw new TickloomException(ErrorCode.Argument, "a name, URL or token holds a NUL character");
            }
            return text == null ? null : Array<byte>(Encoding.UTF8.GetBytes(text + '\0'));
        }

        public void Dispose() => blocks.ForEach(Marshal.FreeHGlobal);
    }
}
