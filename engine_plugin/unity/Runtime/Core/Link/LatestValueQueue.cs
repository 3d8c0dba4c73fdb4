using System;

namespace Roomlight.Core
{
    /// <summary>A triple buffer that passes the latest value from one thread to another.</summary>
    sealed class LatestValueQueue<T> where T : class
    {
        readonly object syncRoot = new object();
        T pending;
        volatile bool hasPending;

        public LatestValueQueue(Func<T> create) => (WriteBuffer, pending, ReadBuffer) = (create(), create(), create());

        /// <summary>The producer's buffer. It holds a stale value until it is filled.</summary>
        public T WriteBuffer { get; set; }

        /// <summary>The consumer's buffer, valid until the next successful <see cref="TryTake"/>.</summary>
        public T ReadBuffer { get; private set; }

        public bool HasPending => hasPending;

        public void Publish()
        {
            lock (syncRoot) (WriteBuffer, pending, hasPending) = (pending, WriteBuffer, true);
        }

        public bool TryTake()
        {
            lock (syncRoot)
            {
                if (!hasPending) return false;
                (ReadBuffer, pending, hasPending) = (pending, ReadBuffer, false);
                return true;
            }
        }

        public void Discard()
        {
            lock (syncRoot) hasPending = false;
        }
    }
}
