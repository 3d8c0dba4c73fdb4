using System;
using System.Collections.Generic;

namespace Roomlight.Wire
{
    /// <summary>A list of messages that reuses its items after it is cleared.</summary>
    public sealed class Repeated<T> where T : IMessage
    {
        readonly List<T> items = new List<T>();
        readonly Func<T> create; // `new T()` would compile to reflection.

        public Repeated(Func<T> create) => this.create = create;

        public int Count { get; private set; }

        public T this[int index] => index < Count ? items[index] : throw new ArgumentOutOfRangeException(nameof(index));

        public void Clear() => Count = 0;

        /// <summary>Appends an empty item and returns it.</summary>
        public T Add()
        {
            ProtoReader.CheckItemCount(Count);
            if (Count == items.Count) items.Add(create());
            items[Count].Clear();
            return items[Count++];
        }
    }
}
