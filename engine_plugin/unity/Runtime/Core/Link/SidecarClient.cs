using System;
using System.IO;
using System.Threading;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Maintains a connection to the sidecar on background threads, until it is disposed.</summary>
    sealed class SidecarClient : IDisposable
    {
        const int RetryIntervalMs = 250, StopTimeoutMs = 2000;

        public readonly Inbox Inbox = new Inbox();
        public readonly Outbox Outbox = new Outbox();
        internal readonly SubscribeRequest Request;

        readonly Address[] addresses;
        readonly CancellationTokenSource cancellation = new CancellationTokenSource();
        readonly Thread thread;
        volatile Transport currentTransport;
        volatile string problem;

        /// <param name="request">The client takes ownership, and sets its id and version.</param>
        /// <param name="addresses">Tried in order, repeatedly.</param>
        public SidecarClient(SubscribeRequest request, params Address[] addresses)
        {
            (this.addresses, Request) = (addresses, request);
            request.ClientId = Guid.NewGuid().ToString("N");
            request.ProtocolVersion = Inbox.ProtocolVersion;
            thread = new Thread(ConnectUntilStopped) { Name = "roomlight in", IsBackground = true };
            thread.Start();
        }

        /// <summary>The connection error or the latest rejection; null when there is none.</summary>
        public string Problem { get => problem; internal set => problem = value; }

        /// <summary>Whether any of the client's threads is alive.</summary>
        public bool IsRunning => thread.IsAlive;

        /// <summary>Drops the connection without waiting for its timeout, as after the device resumes.</summary>
        public void Reconnect() => currentTransport?.Close();

        public void Dispose()
        {
            cancellation.Cancel();
            thread.Join(StopTimeoutMs);
        }

        void ConnectUntilStopped()
        {
            do
            {
                string errors = string.Join(" ", Array.ConvertAll(addresses, RunSession));
                if (!cancellation.IsCancellationRequested) problem = errors;
            }
            while (!cancellation.Token.WaitHandle.WaitOne(RetryIntervalMs));
        }

        /// <summary>Blocks until the connection fails or ends, and returns the reason.</summary>
        string RunSession(Address address)
        {
            try
            {
                using var transport = new Transport(address, cancellation.Token);
                currentTransport = transport;
                new Session(this, address, transport).Run();
                return null;
            }
            catch (Exception error) // An exception that left this thread would terminate the game.
            {
                Inbox.Greeting = null;
                string hint = error is InvalidDataException ? " Is that a roomlight sidecar?" : "";
                return $"No link to {address}. {error.GetBaseException().Message}{hint}";
            }
        }
    }
}
