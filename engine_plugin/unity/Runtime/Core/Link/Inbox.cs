using System;
using System.IO;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>The latest validated message of each kind from the sidecar.</summary>
    sealed class Inbox
    {
        public const uint ProtocolVersion = 1;

        /// <summary>Panoramas are queued separately, so that a skipped lighting does not drop them.</summary>
        public readonly LatestValueQueue<Lighting> Lighting = new LatestValueQueue<Lighting>(() => new Lighting());
        public readonly LatestValueQueue<Panoramas> Panoramas = new LatestValueQueue<Panoramas>(() => new Panoramas());
        public readonly LatestValueQueue<HandCutout> Hands = new LatestValueQueue<HandCutout>(() => new HandCutout());

        readonly Update update = new Update();
        volatile Greeting greeting;

        /// <summary>Null while there is no connection.</summary>
        public Greeting Greeting { get => greeting; internal set => greeting = value; }

        public void Receive(ReadOnlySpan<byte> message)
        {
            ProtoReader.Parse(message, update);
            if (update.HasGreeting)
            {
                uint version = update.Greeting.ProtocolVersion;
                if (version != ProtocolVersion)
                    throw new IOException(
                        $"It speaks protocol {version}, not {ProtocolVersion}. Run `roomlight install unity`.");
                (greeting, update.Greeting) = (update.Greeting, new Greeting());
            }
            else if (update.HasLighting)
            {
                Validation.Check(update.Lighting);
                if (Panoramas.WriteBuffer.TryTakeFrom(update.Lighting)) Panoramas.Publish();
                (Lighting.WriteBuffer, update.Lighting) = (update.Lighting, Lighting.WriteBuffer);
                Lighting.Publish();
            }
            else if (update.HasHands)
            {
                Validation.Check(update.Hands);
                (Hands.WriteBuffer, update.Hands) = (update.Hands, Hands.WriteBuffer);
                Hands.Publish();
            }
        }
    }
}
