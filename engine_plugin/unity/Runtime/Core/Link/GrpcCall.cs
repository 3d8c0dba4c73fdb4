using System;
using System.Buffers.Binary;
using System.IO;
using Roomlight.Wire;

namespace Roomlight.Core
{
    delegate void MessageHandler(ReadOnlySpan<byte> message);

    /// <summary>The gRPC framing of one method's messages. A call can be restarted after it ends.</summary>
    sealed class GrpcCall
    {
        public const int MaxMessageBytes = 64 << 20;
        const int PrefixBytes = 5;

        internal readonly ByteBuffer Headers = new ByteBuffer();
        internal readonly bool StreamsRequests, StreamsReplies;
        internal volatile int StreamId;
        internal long SendWindow;
        internal int Unacknowledged;

        readonly MessageHandler handle;
        readonly ByteBuffer incoming = new ByteBuffer(), outgoing = new ByteBuffer();
        int sent;

        public GrpcCall(string path, Address address, bool streamsRequests, bool streamsReplies, MessageHandler handle)
        {
            (StreamsRequests, StreamsReplies, this.handle) = (streamsRequests, streamsReplies, handle);
            Hpack.AppendLiteral(Headers, ":method", "POST");
            Hpack.AppendLiteral(Headers, ":scheme", address.Certificate == null ? "http" : "https");
            Hpack.AppendLiteral(Headers, ":path", path);
            Hpack.AppendLiteral(Headers, ":authority", address.ServerName);
            Hpack.AppendLiteral(Headers, "content-type", "application/grpc");
            Hpack.AppendLiteral(Headers, "te", "trailers");
            if (address.Token != null) Hpack.AppendLiteral(Headers, "authorization", "Bearer " + address.Token);
        }

        public bool IsOpen => StreamId != 0;

        public int UnsentBytes => outgoing.Length - sent;

        /// <summary>Writer thread only. It replaces the request, so call it when UnsentBytes is 0.</summary>
        public void Send(IMessage request)
        {
            sent = 0;
            outgoing.Clear();
            outgoing.Extend(PrefixBytes)[0] = 0;
            request.Write(new ProtoWriter(outgoing));
            BinaryPrimitives.WriteInt32BigEndian(outgoing.Span.Slice(1), outgoing.Length - PrefixBytes);
        }

        internal ReadOnlySpan<byte> TakeUnsent(int count) => outgoing.Span.Slice((sent += count) - count, count);

        /// <summary>Allocates for the bytes received, never for the declared length.</summary>
        internal void Receive(ReadOnlySpan<byte> data)
        {
            while (!data.IsEmpty)
            {
                int count = Math.Min(data.Length, ExpectedBytes() - incoming.Length);
                incoming.Append(data.Slice(0, count));
                data = data.Slice(count);
                if (incoming.Length < ExpectedBytes()) continue;
                handle(incoming.Span.Slice(PrefixBytes));
                incoming.Clear();
            }
        }

        internal void End()
        {
            incoming.Clear();
            Unacknowledged = 0;
            StreamId = 0;
        }

        int ExpectedBytes()
        {
            if (incoming.Length < PrefixBytes) return PrefixBytes;
            uint length = BinaryPrimitives.ReadUInt32BigEndian(incoming.Span.Slice(1));
            if (incoming.Storage[0] != 0) throw new InvalidDataException("A message is compressed.");
            if (length > MaxMessageBytes) throw new InvalidDataException("A message is over 64 MB.");
            return PrefixBytes + (int)length;
        }
    }
}
