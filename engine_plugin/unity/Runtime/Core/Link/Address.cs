#pragma warning disable CS0649 // JsonUtility assigns the fields.
using System;
using System.IO;
using System.Linq;

namespace Roomlight.Core
{
    /// <summary>The fields of `roomlight_pairing.json`, named as in the file.</summary>
    [Serializable]
    sealed class Pairing
    {
        public string host, token, certificate, server_name;
        public int port;
    }

    /// <summary>A sidecar's address: plaintext on loopback, or any host with TLS and a token.</summary>
    sealed class Address
    {
        public const int DefaultPort = 47051;

        public readonly string Host = "127.0.0.1", ServerName = "localhost", Token;
        public readonly int Port;

        /// <summary>The pinned certificate, in DER.</summary>
        public readonly byte[] Certificate;

        public Address(int port = DefaultPort) =>
            Port = port > 0 && port < 65536
                ? port : throw new InvalidDataException($"Port {port} is not between 1 and 65535.");

        /// <summary>The paired host and port, with TLS and the token.</summary>
        public Address(Pairing pairing) : this(pairing, pairing.port) => Host = ValidateText(pairing.host, "host");

        /// <summary>A port on loopback, which `adb reverse` may forward, with TLS and the token.</summary>
        public Address(Pairing pairing, int port) : this(port)
        {
            Token = ValidateText(pairing.token, "token");
            ServerName = ValidateText(pairing.server_name, "server_name");
            string[] pem = (pairing.certificate ?? "").Split(new[] { "-----" }, StringSplitOptions.None);
            var der = new byte[pem.Length < 5 ? 0 : pem[2].Length];
            if (der.Length == 0 || !Convert.TryFromBase64String(pem[2], der, out int length))
                throw CreateFieldError("certificate");
            Certificate = der.AsSpan(0, length).ToArray();
        }

        public override string ToString() => $"{Host}:{Port}";

        static string ValidateText(string text, string field) =>
            text?.Length > 0 && text.Length <= 1024 && text.All(c => c > ' ' && c <= '~')
                ? text : throw CreateFieldError(field);

        static Exception CreateFieldError(string field) =>
            new InvalidDataException($"\"{field}\" is missing or malformed.");
    }
}
