using System;
using System.Buffers.Binary;
using System.Collections.Generic;

namespace Roomlight.Wire
{
    /// <summary>Appends protobuf fields to a buffer.</summary>
    public readonly struct ProtoWriter
    {
        readonly ByteBuffer buffer;

        public ProtoWriter(ByteBuffer buffer) => this.buffer = buffer;

        public void UInt64(uint tag, ulong value)
        {
            Varint(tag);
            Varint(value);
        }

        public void UInt32(uint tag, uint value) => UInt64(tag, value);

        public void Bool(uint tag, bool value) => UInt64(tag, value ? 1u : 0u);

        public void Float(uint tag, float value)
        {
            Varint(tag);
            WriteFixed32(value);
        }

        public void Double(uint tag, double value)
        {
            Varint(tag);
            BinaryPrimitives.WriteInt64LittleEndian(buffer.Extend(8), BitConverter.DoubleToInt64Bits(value));
        }

        public void Bytes(uint tag, ReadOnlySpan<byte> value)
        {
            UInt64(tag, (ulong)value.Length);
            buffer.Append(value);
        }

        public void String(uint tag, string value)
        {
            int length = System.Text.Encoding.UTF8.GetByteCount(value);
            UInt64(tag, (ulong)length);
            if (length > 0) System.Text.Encoding.UTF8.GetBytes(value.AsSpan(), buffer.Extend(length));
        }

        public void Floats(uint tag, List<float> values)
        {
            UInt64(tag, 4 * (ulong)values.Count);
            foreach (float value in values) WriteFixed32(value);
        }

        /// <summary>The length is written afterwards as a varint padded to four bytes, which avoids a copy.</summary>
        public void Message(uint tag, IMessage value)
        {
            Varint(tag);
            buffer.Extend(4);
            int start = buffer.Length;
            value.Write(this);
            int length = buffer.Length - start;
            for (int i = 0; i < 4; i++)
                buffer.Storage[start - 4 + i] = (byte)(length >> 7 * i & 0x7F | (i < 3 ? 0x80 : 0));
        }

        public void Varint(ulong value)
        {
            for (; value >= 0x80; value >>= 7) buffer.Append((byte)(value | 0x80));
            buffer.Append((byte)value);
        }

        void WriteFixed32(float value) =>
            BinaryPrimitives.WriteInt32LittleEndian(buffer.Extend(4), BitConverter.SingleToInt32Bits(value));
    }
}
