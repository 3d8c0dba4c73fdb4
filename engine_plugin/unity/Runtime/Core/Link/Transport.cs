using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Security.Authentication;
using System.Threading;

namespace Roomlight.Core
{
    /// <summary>A blocking socket, with TLS when paired. Cancellation unblocks every thread that uses it.</summary>
    sealed class Transport : IDisposable
    {
        const int ConnectTimeoutMs = 1500;
        const int IdleTimeoutMs = 5000; // SyncClock runs once per second, so a healthy link is never idle this long.

        readonly Address address;
        readonly IPAddress ip;
        readonly Socket socket;
        readonly CancellationToken cancel;
        readonly CancellationTokenRegistration onCancel;
        Stream stream;

        public Transport(Address address, CancellationToken cancel)
        {
            (this.address, this.cancel) = (address, cancel);
            if (!IPAddress.TryParse(address.Host, out ip))
            {
                var lookup = Dns.GetHostAddressesAsync(address.Host);
                lookup.Wait(cancel);
                ip = lookup.Result.OrderBy(found => found.AddressFamily != AddressFamily.InterNetwork).First();
            }
            socket = new Socket(ip.AddressFamily, SocketType.Stream, ProtocolType.Tcp)
            {
                NoDelay = true, ReceiveTimeout = IdleTimeoutMs, SendTimeout = IdleTimeoutMs,
            };
            onCancel = cancel.Register(Close);
        }

        public Stream Connect()
        {
            using (new Timer(_ => Close(), null, ConnectTimeoutMs, Timeout.Infinite))
            {
                try { socket.Connect(ip, address.Port); }
                catch (Exception error) when (error is SocketException || error is ObjectDisposedException)
                {
                    throw new IOException("The connection failed. Is `roomlight serve` running?");
                }
            }
            stream = new NetworkStream(socket);
            if (address.Certificate == null) return stream;

            // Certificate pinning replaces the validation of names, dates and authorities.
            bool isUntrusted = false;
            var secure = new SslStream(stream, false, (_, certificate, __, ___) =>
                !(isUntrusted =
                    certificate == null || !certificate.GetRawCertData().SequenceEqual(address.Certificate)));
            stream = secure;
            try { secure.AuthenticateAsClient(address.ServerName, null, SslProtocols.Tls12, false); }
            catch (Exception) when (!cancel.IsCancellationRequested)
            {
                throw new IOException(isUntrusted
                    ? "Its certificate is not the paired one. Run `roomlight pair` again."
                    : "TLS failed. Run `roomlight pair` on that PC, and restart the sidecar.");
            }
            return secure;
        }

        /// <summary>Thread-safe and idempotent.</summary>
        public void Close()
        {
            // On some runtimes Close alone does not unblock a reader.
            try { socket.Shutdown(SocketShutdown.Both); }
            catch (Exception error) when (error is SocketException || error is ObjectDisposedException) { }
            socket.Close();
        }

        public void Dispose()
        {
            onCancel.Dispose();
            Close();
            stream?.Dispose();
        }
    }
}
