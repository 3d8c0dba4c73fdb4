using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using Roomlight.Core;
using Roomlight.Wire;

/// <summary>
/// Mutates valid bytes at random. Any exception but the decoders' two documented types fails the test.
/// </summary>
static class Fuzz
{
    /// <summary>Counts each outcome. Every accepted message must produce finite lighting.</summary>
    public static Dictionary<string, int> FuzzUpdates(byte[][] seeds, int seed, int count)
    {
        var (inbox, store, plan, interpolator, tracking) =
            (new Inbox(), new LightingStore(), new LightPlan(), new LightInterpolator(), new TrackingState());
        var rules = new LightRules { Key = true, Lesser = 1, LightScale = 1, AmbientScale = 1, ReflectionScale =
            1, MaxBrightness = 8 };
        using var baker = new ReflectionBaker();
        int accepted = 0;
        return Run(seeds, seed, count, bytes =>
        {
            inbox.Receive(bytes);
            if (inbox.Hands.TryTake())
                for (int i = 0; i < inbox.Hands.ReadBuffer.Patches.Count; i++)
                    RequireFinite(new HandQuad(inbox.Hands.ReadBuffer.Patches[i], tracking).GetVertex(0));
            if (!store.TryTakeFrom(inbox, out _) || !store.TryShowLive()) return;
            plan.Compute(store.Lighting, rules);
            interpolator.Update(plan, 0.5f);
            foreach (Vector3 value in interpolator.Ambient.Terms.Concat(
                interpolator.Lamps.SelectMany(l => new[] { l.Direction, l.Color })))
                RequireFinite(value);
            if (store.Panoramas != null && accepted++ % 100 == 0)
                baker.Update(store.Panoramas, store.PanoramaVersion, plan, rules, Quaternion.Identity, accepted);
        });
    }

    public static Dictionary<string, int> FuzzHttp2(byte[][] seeds, int seed, int count) =>
        Run(seeds, seed, count, bytes => ReadHttp2(bytes, null));

    /// <summary>The messages in a server's bytes, and why the connection ended.</summary>
    public static object ReadServerBytes(byte[] bytes)
    {
        var messages = new List<byte[]>();
        long before = GC.GetAllocatedBytesForCurrentThread();
        try { ReadHttp2(bytes, messages); }
        catch (Exception error) when (error is IOException or InvalidDataException)
        {
            return new { messages, error = error.Message, allocated =
                GC.GetAllocatedBytesForCurrentThread() - before };
        }
        return null;
    }

    static void ReadHttp2(byte[] bytes, List<byte[]> messages)
    {
        var stream =
            new GrpcCall(Methods.Subscribe, new Address(), false, true, message => messages?.Add(message.ToArray()));
        var unary =
            new GrpcCall(Methods.SyncClock, new Address(), false, false, message => messages?.Add(message.ToArray()));
        var connection = new Http2Connection(new ChunkedStream(bytes), () => { }, stream, unary);
        stream.Send(new SubscribeRequest { Stream = "name" });
        connection.Start(stream);
        connection.Start(unary);
        for (int frame = 0; frame < 100_000; frame++)
        {
            connection.Read();
            if (frame < 20) connection.Write(); // After that the peer has stopped reading.
        }
    }

    static Dictionary<string, int> Run(byte[][] seeds, int seed, int count, Action<byte[]> read)
    {
        var (random, outcomes) = (new Random(seed), new Dictionary<string, int>());
        for (int i = 0; i < count; i++)
        {
            string outcome = "accepted";
            try { read(Mutate(seeds[i % seeds.Length], random)); }
            catch (Exception error) when (error is IOException or InvalidDataException) { outcome = error.Message; }
            outcomes[outcome] = outcomes.GetValueOrDefault(outcome) + 1;
        }
        return outcomes;
    }

    static byte[] Mutate(byte[] valid, Random random)
    {
        List<byte> bytes = valid.ToList();
        for (int mutationCount = random.Next(1, 5); mutationCount > 0 && bytes.Count > 0; mutationCount--)
        {
            int offset = random.Next(bytes.Count), span = Math.Min(random.Next(1, 16), bytes.Count - offset);
            switch (random.Next(8))
            {
                case 0: bytes.RemoveRange(offset, span); break;
                case 1: bytes.InsertRange(random.Next(bytes.Count), bytes.GetRange(offset, span)); break;
                case 2: for (int i = 0; i < span; i++) bytes[offset + i] = 0xFF; break;
                case 3: bytes[offset] = new byte[] { 0, 1, 0x7E, 0x7F, 0x80 }[random.Next(5)]; break;
                case 4: bytes[offset] ^= (byte)(1 << random.Next(8)); break;
                default: bytes[offset] = (byte)random.Next(256); break;
            }
        }
        return bytes.ToArray();
    }

    static void RequireFinite(Vector3 value)
    {
        if (!float.IsFinite(value.X + value.Y + value.Z)) throw new ArithmeticException($"{value} reached the scene.");
    }

    /// <summary>Returns short reads, as a socket may, and discards writes.</summary>
    sealed class ChunkedStream(byte[] bytes) : MemoryStream(bytes)
    {
        public override int Read(byte[] buffer, int offset, int count) => base.Read(buffer, offset, Math.Min(count, 7));
        public override void Write(byte[] buffer, int offset, int count) { }
    }
}
