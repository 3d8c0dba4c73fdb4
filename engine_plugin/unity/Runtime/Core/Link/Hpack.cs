using System;
using System.IO;
using Roomlight.Wire;
using Encoding = System.Text.Encoding;

namespace Roomlight.Core
{
    /// <summary>
    /// The subset of HPACK (RFC 7541) that a call needs. The connection disables the dynamic table, and grpcio sends
    /// its status as literals.
    /// </summary>
    static class Hpack
    {
        static readonly byte[] Status = Encoding.ASCII.GetBytes("grpc-status");
        static readonly byte[] Message = Encoding.ASCII.GetBytes("grpc-message");

        public static void AppendLiteral(ByteBuffer block, string name, string value)
        {
            block.Append(0x10); // Never indexed, with a new name.
            AppendText(block, name);
            AppendText(block, value);
        }

        /// <summary>The error in a call's trailers; null if the status is OK.</summary>
        public static string ReadFailure(ReadOnlySpan<byte> block)
        {
            ReadOnlySpan<byte> status = default, message = default;
            while (!block.IsEmpty)
            {
                byte first = block[0];
                if (first >= 0x80) ReadInteger(ref block, 0x7F); // An indexed header field.
                else if (first >> 5 == 1) ReadInteger(ref block, 0x1F); // A dynamic table size update.
                else
                {
                    bool hasLiteralName = ReadInteger(ref block, first >= 0x40 ? 0x3F : 0x0F) == 0;
                    ReadOnlySpan<byte> name = hasLiteralName ? ReadText(ref block) : default;
                    ReadOnlySpan<byte> value = ReadText(ref block);
                    if (name.SequenceEqual(Status)) status = value;
                    else if (name.SequenceEqual(Message)) message = value;
                }
            }
            if (status.IsEmpty) return "no gRPC status";
            if (status.Length == 1 && status[0] == '0') return null;
            string text = message.IsEmpty ? "" : Uri.UnescapeDataString(Encoding.UTF8.GetString(message)) + " ";
            return $"{text}(gRPC status {Encoding.ASCII.GetString(status)})";
        }

        static void AppendText(ByteBuffer block, string text)
        {
            block.Append((byte)Math.Min(text.Length, 0x7F));
            if (text.Length >= 0x7F) new ProtoWriter(block).Varint((ulong)text.Length - 0x7F);
            block.Append(Encoding.ASCII.GetBytes(text));
        }

        static int ReadInteger(ref ReadOnlySpan<byte> block, int prefix)
        {
            int value = ConsumeBytes(ref block, 1)[0] & prefix;
            if (value < prefix) return value;
            for (int shift = 0; shift <= 21; shift += 7)
            {
                byte next = ConsumeBytes(ref block, 1)[0];
                value += (next & 0x7F) << shift;
                if (next < 0x80) return value;
            }
            throw new InvalidDataException("An HPACK integer is too large.");
        }

        /// <summary>Empty when the text is Huffman-coded.</summary>
        static ReadOnlySpan<byte> ReadText(ref ReadOnlySpan<byte> block)
        {
            bool isHuffmanCoded = !block.IsEmpty && block[0] >= 0x80;
            ReadOnlySpan<byte> text = ConsumeBytes(ref block, ReadInteger(ref block, 0x7F));
            return isHuffmanCoded ? default : text;
        }

        static ReadOnlySpan<byte> ConsumeBytes(ref ReadOnlySpan<byte> block, int count)
        {
            if (count > block.Length) throw new InvalidDataException("An HPACK header is truncated.");
            ReadOnlySpan<byte> consumed = block.Slice(0, count);
            block = block.Slice(count);
            return consumed;
        }
    }
}
