// A list that lives on the native side.

using System.Collections;
using System.Collections.Generic;

namespace Tickloom
{
    internal interface IItemSource<T>
    {
        bool TryGet(int index, out T item);
    }

    /// <summary>What the last update or step has brought. A <c>foreach</c> over it makes no garbage.</summary>
    public readonly struct Items<T> : IEnumerable<T> where T : struct
    {
        private readonly IItemSource<T> source;

        internal Items(IItemSource<T> source) => this.source = source;

        /// <summary>Starts at the first item.</summary>
        public Enumerator GetEnumerator() => new Enumerator(source);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>Reads one item at a time.</summary>
        public struct Enumerator : IEnumerator<T>
        {
            private readonly IItemSource<T> source;
            private int next;
            private T current;

            internal Enumerator(IItemSource<T> source) => (this.source, next, current) = (source, 0, default);

            /// <inheritdoc/>
            public readonly T Current => current;

            readonly object IEnumerator.Current => current;

            /// <inheritdoc/>
            public bool MoveNext() => source.TryGet(next++, out current);

            /// <inheritdoc/>
            public void Reset() => next = 0;

            /// <inheritdoc/>
            public readonly void Dispose()
            {
            }
        }
    }
}
