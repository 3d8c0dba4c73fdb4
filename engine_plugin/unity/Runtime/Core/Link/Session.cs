using System;
using System.IO;
using System.Threading;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>The Subscribe, Push and SyncClock calls of one connection.</summary>
    sealed class Session
    {
        const double ClockPeriodS = 1;

        readonly SidecarClient client;
        readonly Transport transport;
        readonly Http2Connection connection;
        readonly GrpcCall subscribe, syncClock, push;
        readonly Clock clock = new Clock();
        readonly ClockRequest clockRequest = new ClockRequest();
        readonly ClockReply clockReply = new ClockReply();
        readonly PushRequest request = new PushRequest();
        readonly PushReply reply = new PushReply();
        long lastFrameId, previousFrameId, acknowledgedFrameId;
        bool pointsSent;
        volatile bool isClosed;
        volatile Exception writeError;

        public Session(SidecarClient client, Address address, Transport transport)
        {
            (this.client, this.transport) = (client, transport);
            subscribe = new GrpcCall(Methods.Subscribe, address, false, true, OnUpdate);
            syncClock = new GrpcCall(Methods.SyncClock, address, false, false, OnClock);
            push = new GrpcCall(Methods.Push, address, true, true, OnReply);
            connection =
                new Http2Connection(
                    transport.Connect(), () => client.Outbox.WakeSignal.Set(), subscribe, syncClock, push);
        }

        /// <summary>Blocks until the connection ends, joins the writer thread, and throws the cause.</summary>
        public void Run()
        {
            var writer = new Thread(WriteUntilClosed) { Name = "roomlight out", IsBackground = true };
            writer.Start();
            try
            {
                while (true) connection.Read();
            }
            catch (Exception) when (writeError != null)
            {
                throw writeError;
            }
            finally
            {
                isClosed = true;
                transport.Close();
                client.Outbox.WakeSignal.Set();
                writer.Join();
            }
        }

        void WriteUntilClosed()
        {
            try
            {
                subscribe.Send(client.Request);
                connection.Start(subscribe);
                while (!isClosed)
                {
                    RequestClockSync();
                    PushNext();
                    if (!connection.Write()) client.Outbox.WakeSignal.WaitOne(250);
                }
            }
            catch (Exception error)
            {
                writeError = error;
                transport.Close();
            }
        }

        void RequestClockSync()
        {
            if (syncClock.IsOpen || Clock.Now - clockRequest.ClientTimeS < ClockPeriodS) return;
            clockRequest.ClientTimeS = Clock.Now;
            syncClock.Send(clockRequest);
            connection.Start(syncClock);
        }

        void PushNext()
        {
            if (client.Inbox.Greeting == null || push.UnsentBytes > 0) return;
            // Two unacknowledged frames saturate the link. More would only add latency.
            bool mayPushFrame = Interlocked.Read(ref acknowledgedFrameId) >= previousFrameId;
            request.Clear();
            if (!client.Outbox.TryFillRequest(request, clock.OffsetS, mayPushFrame, ref pointsSent)) return;
            if (request.HasFrame) (previousFrameId, lastFrameId) = (lastFrameId, (long)request.Frame.Id);
            (request.Stream, request.ClientId) = (client.Request.Stream, client.Request.ClientId);
            push.Send(request);
            if (!push.IsOpen) connection.Start(push);
        }

        void OnUpdate(ReadOnlySpan<byte> message)
        {
            bool wasGreeted = client.Inbox.Greeting != null;
            try { client.Inbox.Receive(message); }
            catch (InvalidDataException error) { client.Problem = "A message was skipped. " + error.Message; }
            if (wasGreeted || client.Inbox.Greeting == null) return;
            client.Problem = null;
            client.Outbox.WakeSignal.Set();
        }

        void OnClock(ReadOnlySpan<byte> message)
        {
            ProtoReader.Parse(message, clockReply);
            clock.AddExchange(clockReply.ClientTimeS, clockReply.SidecarTimeS, Clock.Now);
        }

        void OnReply(ReadOnlySpan<byte> message)
        {
            ProtoReader.Parse(message, reply);
            client.Problem = reply.Error.Length > 0 ? reply.Error : null;
            if ((long)reply.FrameId > acknowledgedFrameId)
                Interlocked.Exchange(ref acknowledgedFrameId, (long)reply.FrameId);
            client.Outbox.WakeSignal.Set();
        }
    }
}
