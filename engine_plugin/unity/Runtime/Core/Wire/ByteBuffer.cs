using System;

namespace Roomlight.Wire
{
    /// <summary>A growable byte array that keeps its capacity when cleared.</summary>
    public sealed class ByteBuffer
    {
        /// <summary>Only the first <see cref="Length"/> bytes are valid.</summary>
        public byte[] Storage { get; private set; } = Array.Empty<byte>();
        public int Length { get; private set; }
        public Span<byte> Span => Storage.AsSpan(0, Length);

        public void Clear() => Length = 0;

        /// <summary>Appends <paramref name="count"/> uninitialized bytes, and returns them.</summary>
        public Span<byte> Extend(int count)
        {
            int start = Length;
            if (start + count > Storage.Length)
            {
                var larger = new byte[(start + count) / 2 * 3 + 64];
                Span.CopyTo(larger);
                Storage = larger;
            }
            Length += count;
            return Storage.AsSpan(start, count);
        }

        public void Append(byte value) => Extend(1)[0] = value;

        public void Append(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Extend(bytes.Length));

        public void Set(ReadOnlySpan<byte> bytes)
        {
            Clear();
            Append(bytes);
        }
    }
}
