using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.IO;

namespace Roomlight.Wire
{
    /// <summary>Decodes protobuf. Any malformed input throws <see cref="InvalidDataException"/>.</summary>
    public ref struct ProtoReader
    {
        /// <summary>
        /// Two input bytes allocate an object, so without a limit a small message could exhaust memory.
        /// </summary>
        public const int MaxItems = 1024;
        const int MaxCachedTextLength = 1024;

        ReadOnlySpan<byte> remaining;

        public ProtoReader(ReadOnlySpan<byte> bytes) => remaining = bytes;

        public static void Parse(ReadOnlySpan<byte> bytes, IMessage destination)
        {
            destination.Clear();
            destination.Merge(new ProtoReader(bytes));
        }

        public static void CheckItemCount(int count)
        {
            if (count >= MaxItems) throw new InvalidDataException($"A list has more than {MaxItems} items.");
        }

        public bool Next(out uint tag)
        {
            tag = 0;
            if (remaining.IsEmpty) return false;
            tag = UInt32();
            return tag >= 8 ? true : throw new InvalidDataException("A field has the number 0.");
        }

        public ulong UInt64()
        {
            ulong value = 0;
            for (int shift = 0; shift < 64; shift += 7)
            {
                byte next = ConsumeBytes(1)[0];
                value |= (ulong)(next & 0x7F) << shift;
                if (next < 0x80) return value;
            }
            throw new InvalidDataException("A varint is longer than ten bytes.");
        }

        public uint UInt32() => (uint)UInt64();

        public bool Bool() => UInt64() != 0;

        public float Float() =>
            (float)RequireFinite(
                BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(ConsumeBytes(4))));

        public double Double() =>
            RequireFinite(BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(ConsumeBytes(8))));

        public ReadOnlySpan<byte> Bytes() => ConsumeBytes(UInt64());

        public ProtoReader Message() => new ProtoReader(Bytes());

        /// <summary>Returns <paramref name="cached"/> when the text equals it, which avoids an allocation.</summary>
        public string String(string cached)
        {
            ReadOnlySpan<byte> bytes = Bytes();
            if (bytes.Length <= MaxCachedTextLength)
            {
                Span<char> text = stackalloc char[bytes.Length + 1];
                int length = bytes.IsEmpty ? 0 : System.Text.Encoding.UTF8.GetChars(bytes, text);
                if (cached.AsSpan().SequenceEqual(text.Slice(0, length))) return cached;
            }
            return System.Text.Encoding.UTF8.GetString(bytes);
        }

        public void AddString(List<string> destination)
        {
            CheckItemCount(destination.Count);
            destination.Add(String(""));
        }

        public void AddFloats(List<float> destination)
        {
            ProtoReader packed = Message();
            while (!packed.remaining.IsEmpty) destination.Add(packed.Float());
        }

        public void Skip(uint tag)
        {
            switch (tag & 7)
            {
                case 0: UInt64(); break;
                case 1: ConsumeBytes(8); break;
                case 2: Bytes(); break;
                case 5: ConsumeBytes(4); break;
                default: throw new InvalidDataException("A field has an unknown wire type.");
            }
        }

        // No field may be NaN, which would persist in the smoothed lighting.
        static double RequireFinite(double value) =>
            double.IsFinite(value) ? value : throw new InvalidDataException("A number is not finite.");

        ReadOnlySpan<byte> ConsumeBytes(ulong count)
        {
            if (count > (ulong)remaining.Length) throw new InvalidDataException("A protobuf message is truncated.");
            ReadOnlySpan<byte> consumed = remaining.Slice(0, (int)count);
            remaining = remaining.Slice((int)count);
            return consumed;
        }
    }
}
