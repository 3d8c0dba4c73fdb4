using System;
using System.IO;
using Roomlight.Wire;
using static System.Buffers.Binary.BinaryPrimitives;

namespace Roomlight.Core
{
    /// <summary>
    /// An HTTP/2 client (RFC 9113) for a fixed set of calls. One thread reads and another writes; the reader only
    /// queues its replies, so a full socket cannot deadlock. Any error ends the connection, with an <see
    /// cref="IOException"/> or an <see cref="InvalidDataException"/>.
    /// </summary>
    sealed class Http2Connection
    {
        enum FrameType : byte
        {
            Data, Headers, Priority, Reset, Settings, PushPromise, Ping, GoAway, Window, Continuation,
        }

        const byte EndStream = 1, Ack = 1, EndHeaders = 4, Padded = 8, HasPriority = 0x20;
        const int FrameHeaderBytes = 9, DefaultWindow = 65535, DefaultFrameBytes = 16384;
        const int ReceiveWindow = 1 << 20, MaxFrameBytes = 256 << 10, MaxBacklogBytes = 64 << 10;

        readonly Stream stream;
        readonly GrpcCall[] calls;
        readonly Action wakeWriter;

        // Reader thread only.
        readonly byte[] frame = new byte[MaxFrameBytes];
        readonly ByteBuffer headers = new ByteBuffer();
        bool headersEndCall;
        int unacknowledged;

        // Writer thread only.
        readonly ByteBuffer batch = new ByteBuffer();
        int nextStreamId = 1;

        // Guarded by syncRoot, as are the calls' send windows.
        readonly object syncRoot = new object();
        readonly ByteBuffer control = new ByteBuffer();
        long sendWindow = DefaultWindow, initialSendWindow = DefaultWindow;

        public Http2Connection(Stream stream, Action wakeWriter, params GrpcCall[] calls)
        {
            (this.stream, this.wakeWriter, this.calls) = (stream, wakeWriter, calls);
            control.Append(System.Text.Encoding.ASCII.GetBytes("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"));
            var settings = new ByteBuffer();
            // No dynamic table, no server push, and a window and frame size that fit a panorama.
            foreach (var (id, value) in new (ushort, int)[] { (1, 0), (2, 0), (4, ReceiveWindow), (5, MaxFrameBytes) })
            {
                WriteUInt16BigEndian(settings.Extend(2), id);
                WriteInt32BigEndian(settings.Extend(4), value);
            }
            Append(control, FrameType.Settings, 0, 0, settings.Span);
            GrantWindow(0, ReceiveWindow - DefaultWindow);
        }

        /// <summary>Writer thread only.</summary>
        public void Start(GrpcCall call)
        {
            lock (syncRoot)
            {
                call.SendWindow = initialSendWindow;
                call.StreamId = nextStreamId;
                Append(control, FrameType.Headers, EndHeaders, nextStreamId, call.Headers.Span);
            }
            nextStreamId += 2;
        }

        /// <summary>
        /// Writes one batch within the flow-control windows, earlier calls first. False if it was empty.
        /// </summary>
        public bool Write()
        {
            lock (syncRoot)
            {
                batch.Set(control.Span);
                control.Clear();
                foreach (GrpcCall call in calls) AppendData(call);
            }
            if (batch.Length > 0) stream.Write(batch.Storage, 0, batch.Length);
            return batch.Length > 0;
        }

        /// <summary>Blocks for one frame and handles it.</summary>
        public void Read()
        {
            ReadOnlySpan<byte> header = ReadExactly(FrameHeaderBytes);
            int length = header[0] << 16 | header[1] << 8 | header[2], id = Read31Bits(header.Slice(5));
            (FrameType frameType, byte flags) = ((FrameType)header[3], header[4]);
            Require(length <= MaxFrameBytes, "A frame is too long.");
            ReadOnlySpan<byte> payload = ReadExactly(length);
            GrpcCall call = FindCall(id);
            switch (frameType)
            {
                case FrameType.Data: OnData(call, flags, payload); break;
                case FrameType.Headers:
                    headers.Clear();
                    headersEndCall = (flags & EndStream) != 0;
                    OnHeaders(call, flags, StripPadding(payload, flags, (flags & HasPriority) != 0 ? 5 : 0));
                    break;
                case FrameType.Continuation: OnHeaders(call, flags, payload); break;
                case FrameType.Settings when (flags & Ack) == 0: OnSettings(payload); break;
                case FrameType.Ping when (flags & Ack) == 0: QueueControlFrame(FrameType.Ping, Ack, 0, payload); break;
                case FrameType.Window: OnWindow(call, id, payload); break;
                case FrameType.Reset when call != null: throw new IOException("The sidecar cancelled a call.");
                case FrameType.GoAway: throw new IOException("The sidecar is closing the connection.");
                case FrameType.PushPromise: throw new InvalidDataException("Server push is turned off.");
            }
        }

        void AppendData(GrpcCall call)
        {
            int id = call.StreamId;
            while (id != 0 && batch.Length < MaxFrameBytes)
            {
                long allowed = Math.Min(DefaultFrameBytes, Math.Min(sendWindow, call.SendWindow));
                int count = (int)Math.Min(call.UnsentBytes, allowed);
                if (count <= 0) return;
                sendWindow -= count;
                call.SendWindow -= count;
                bool last = count == call.UnsentBytes && !call.StreamsRequests;
                Append(batch, FrameType.Data, last ? EndStream : (byte)0, id, call.TakeUnsent(count));
            }
        }

        void OnData(GrpcCall call, byte flags, ReadOnlySpan<byte> payload)
        {
            Acknowledge(0, ref unacknowledged, payload.Length);
            if (call == null) return;
            Acknowledge(call.StreamId, ref call.Unacknowledged, payload.Length);
            call.Receive(StripPadding(payload, flags, 0));
            Require((flags & EndStream) == 0, "A call ended with no gRPC status.");
        }

        void OnHeaders(GrpcCall call, byte flags, ReadOnlySpan<byte> fragment)
        {
            Require(headers.Length + fragment.Length <= MaxBacklogBytes, "The headers are too long.");
            headers.Append(fragment);
            if ((flags & EndHeaders) == 0 || !headersEndCall || call == null) return;
            string failure = Hpack.ReadFailure(headers.Span);
            if (failure != null) throw new IOException($"The sidecar answered: {failure}.");
            if (call.StreamsReplies) throw new IOException("The sidecar ended the stream.");
            call.End();
            wakeWriter();
        }

        void OnSettings(ReadOnlySpan<byte> payload)
        {
            Require(payload.Length % 6 == 0, "A SETTINGS frame is truncated.");
            for (; !payload.IsEmpty; payload = payload.Slice(6))
            {
                if (ReadUInt16BigEndian(payload) != 4) continue;
                int window = Read31Bits(payload.Slice(2));
                lock (syncRoot)
                {
                    foreach (GrpcCall call in calls) call.SendWindow += window - initialSendWindow;
                    initialSendWindow = window;
                }
            }
            QueueControlFrame(FrameType.Settings, Ack, 0, default);
        }

        void OnWindow(GrpcCall call, int id, ReadOnlySpan<byte> payload)
        {
            Require(payload.Length == 4, "A window update is not four bytes long.");
            lock (syncRoot)
            {
                if (id == 0) sendWindow += Read31Bits(payload);
                else if (call != null) call.SendWindow += Read31Bits(payload);
            }
            wakeWriter();
        }

        void Acknowledge(int id, ref int received, int count)
        {
            received += count;
            if (received < ReceiveWindow / 4) return;
            GrantWindow(id, received);
            received = 0;
        }

        void GrantWindow(int id, int count)
        {
            Span<byte> payload = stackalloc byte[4];
            WriteInt32BigEndian(payload, count);
            QueueControlFrame(FrameType.Window, 0, id, payload);
        }

        void QueueControlFrame(FrameType frameType, byte flags, int id, ReadOnlySpan<byte> payload)
        {
            lock (syncRoot)
            {
                Require(
                    control.Length + payload.Length <= MaxBacklogBytes, "The peer does not read its control replies.");
                Append(control, frameType, flags, id, payload);
            }
            wakeWriter();
        }

        GrpcCall FindCall(int id)
        {
            foreach (GrpcCall call in calls)
                if (id != 0 && call.StreamId == id) return call;
            return null;
        }

        ReadOnlySpan<byte> ReadExactly(int count)
        {
            for (int totalRead = 0, readCount; totalRead < count; totalRead += readCount)
                if ((readCount = stream.Read(frame, totalRead, count - totalRead)) == 0)
                    throw new IOException("The sidecar closed the connection.");
            return frame.AsSpan(0, count);
        }

        static void Append(ByteBuffer buffer, FrameType frameType, byte flags, int id, ReadOnlySpan<byte> payload)
        {
            Span<byte> header = buffer.Extend(FrameHeaderBytes);
            WriteInt32BigEndian(header, payload.Length << 8 | (byte)frameType);
            header[4] = flags;
            WriteInt32BigEndian(header.Slice(5), id);
            buffer.Append(payload);
        }

        static ReadOnlySpan<byte> StripPadding(ReadOnlySpan<byte> payload, byte flags, int skipped)
        {
            bool padded = (flags & Padded) != 0;
            int start = skipped + (padded ? 1 : 0), padding = padded && !payload.IsEmpty ? payload[0] : 0;
            Require(start + padding <= payload.Length, "A frame is shorter than its padding.");
            return payload.Slice(start, payload.Length - start - padding);
        }

        static int Read31Bits(ReadOnlySpan<byte> bytes) => ReadInt32BigEndian(bytes) & int.MaxValue;

        static void Require(bool condition, string errorMessage)
        {
            if (!condition) throw new InvalidDataException(errorMessage);
        }
    }
}
