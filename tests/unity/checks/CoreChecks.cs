using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Threading;
using Roomlight.Core;
using Roomlight.Wire;

/// <summary>Checks of the core assembly, without the engine.</summary>
static class CoreChecks
{
    public static byte[] Reencode(string type, byte[][] messages)
    {
        var message = (IMessage)Activator.CreateInstance(typeof(IMessage).Assembly.GetType("Roomlight.Wire." + type));
        foreach (byte[] bytes in messages) ProtoReader.Parse(bytes, message);
        var written = new ByteBuffer();
        message.Write(new ProtoWriter(written));
        return written.Span.ToArray();
    }

    public static byte[] CreateSavedFile(byte[] update)
    {
        var (inbox, store) = (new Inbox(), new LightingStore());
        inbox.Receive(update);
        store.TryTakeFrom(inbox, out _);
        return store.SaveLive();
    }

    public static object DisposeAfter(int port, int waitMs)
    {
        var client = new SidecarClient(new SubscribeRequest(), new Address(port));
        Thread.Sleep(waitMs);
        var watch = Stopwatch.StartNew();
        client.Dispose();
        return new { ms = watch.Elapsed.TotalMilliseconds, running = client.IsRunning };
    }

    /// <summary>For a head rotating at constant speed, returns its yaw and angular speed at a past time.</summary>
    public static float[] SampleTurningHistory(float degPerS, double timeS)
    {
        var (history, tracking) = (new TrackingHistory(), new TrackingState());
        for (tracking.TimeS = 0; tracking.TimeS < 1; tracking.TimeS += 1 / 72.0)
        {
            tracking.Head = new RigidPose(
                default, Quaternion.CreateFromYawPitchRoll((float)tracking.TimeS * degPerS * MathF.PI / 180, 0, 0));
            history.Add(tracking);
        }
        if (!history.TryGet(timeS, tracking)) return null;
        return new[] { MathF.Asin(tracking.Head.Value.Rotation.Y) * 360 / MathF.PI,
            history.GetAngularSpeedDegS(timeS) };
    }

    public static object TimeReceiving(byte[] update, int count)
    {
        var inbox = new Inbox();
        for (int i = 0; i < count; i++) inbox.Receive(update);
        var watch = Stopwatch.StartNew();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < count; i++) inbox.Receive(update);
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        return new { us = watch.Elapsed.TotalMicroseconds / count, bytes = (double)bytes / count };
    }

    /// <summary>The names of the types and members that a game can use, apart from the protocol's.</summary>
    public static string[] ListPublicNames(string assembly) => Assembly.Load(assembly).GetExportedTypes()
        .Where(type => type.Namespace != "Roomlight.Wire")
        .SelectMany(type => type.GetMembers((BindingFlags)~0).Where(IsPublic).Prepend(type))
        .Select(member => member.Name).Distinct().ToArray();

    static bool IsPublic(MemberInfo member) => member switch
    {
        FieldInfo field => field.IsPublic && !field.IsSpecialName,
        PropertyInfo property => property.GetMethod is { IsPublic: true } or { IsFamily: true },
        MethodInfo method => (method.IsPublic || method.IsFamily) && !method.IsSpecialName,
        _ => false,
    };

    /// <summary>The assemblies, external types and native calls that an assembly references.</summary>
    public static object ListReferences(string assembly)
    {
        using var file = new PEReader(File.OpenRead(Path.Combine(AppContext.BaseDirectory, assembly + ".dll")));
        MetadataReader data = file.GetMetadataReader();
        return new
        {
            assemblies =
                data.AssemblyReferences.Select(h => data.GetString(data.GetAssemblyReference(h).Name)).ToArray(),
            types = data.TypeReferences.Select(data.GetTypeReference).Select(t =>
                $"{data.GetString(t.Namespace)}.{data.GetString(t.Name)}").ToArray(),
            nativeCalls = data.MethodDefinitions.Count(h => !data.GetMethodDefinition(h).GetImport().Module.IsNil),
        };
    }
}
