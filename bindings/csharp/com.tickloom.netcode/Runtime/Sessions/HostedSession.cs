// A session whose caller supplies the datagrams and the time.

using System;
using Tickloom.Interop;

namespace Tickloom
{
    /// <summary>A caller's own networking, such as a console's or a store's.</summary>
    public interface ITransport
    {
        /// <summary>Drops any connection, and keeps trying for a new one. Tell the session once it is made.</summary>
        /// <param name="url">The relay that the session was sent on to, or null for the first one.</param>
        void Connect(string? url);

        /// <summary>Sends a datagram of at most 1,100 bytes, which may be lost. The span is only lent.</summary>
        void Send(ReadOnlySpan<byte> datagram);

        /// <summary>Drops the connection for good.</summary>
        void Disconnect();
    }

    /// <summary>
    /// A session with no socket, clock or thread. Once a frame: hand over what has arrived, call
    /// <see cref="Session.Update(TimeSpan)"/>, and <see cref="Flush"/>. All times are on one clock.
    /// </summary>
    public sealed unsafe class HostedSession<TCommand, TEvent> : Session<TCommand, TEvent>
        where TCommand : unmanaged
        where TEvent : unmanaged
    {
        internal HostedSession(Game<TCommand, TEvent> game, Handle.Create create) : base(game, create)
        {
        }

        /// <summary>Has the transport do all that the session needs done.</summary>
        public void Flush(TimeSpan now, ITransport transport)
        {
            // A copy, so that the transport may call the session while it holds the span.
            Span<byte> datagram = stackalloc byte[Native.DatagramSize];
            var action = new NativeAction { StructSize = sizeof(NativeAction) };
            while (Check(Native.tickloom_session_poll(Handle, Native.Microseconds(now), &action)))
            {
                switch (action.Kind)
                {
                    case Native.TICKLOOM_ACTION_CONNECT:
                        transport.Connect(Native.Text(action.Url));
                        break;
                    case Native.TICKLOOM_ACTION_SEND:
                        Native.Bytes(action.Datagram, action.DatagramSize).CopyTo(datagram);
                        transport.Send(datagram[..(int)action.DatagramSize]);
                        break;
                    case Native.TICKLOOM_ACTION_DISCONNECT:
                        transport.Disconnect();
                        break;
                }
            }
        }

        /// <summary>A connection has been made, as <see cref="ITransport.Connect"/> asked.</summary>
        public void HandleConnected(TimeSpan now) =>
            Check(Native.tickloom_session_handle_connected(Handle, Native.Microseconds(now)));

        /// <summary>The connection is lost. The session will ask for another if it still needs one.</summary>
        public void HandleDisconnected(TimeSpan now) =>
            Check(Native.tickloom_session_handle_disconnected(Handle, Native.Microseconds(now)));

        /// <summary>No connection can be made, and the caller has given up.</summary>
        public void HandleFailure(string cause)
        {
            using var memory = new Allocations();
            Check(Native.tickloom_session_handle_failure(Handle, memory.Text(cause)));
        }

        /// <summary>A datagram has arrived. One that is malformed is dropped and counted.</summary>
        public void HandleDatagram(TimeSpan arrival, ReadOnlySpan<byte> datagram)
        {
            fixed (byte* bytes = datagram)
            {
                Check(Native.tickloom_session_handle_datagram(Handle, Native.Microseconds(arrival), bytes, (nuint)datagram.Length));
            }
        }
    }
}
