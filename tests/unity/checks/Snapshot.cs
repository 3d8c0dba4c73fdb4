using System.Linq;
using System.Runtime.InteropServices;
using UnityEngine;
using UnityEngine.Rendering;

/// <summary>The raw state that a renderer would receive. The Python tests compute the shading from it.</summary>
static class Snapshot
{
    public static object GetState() => new
    {
        connected = Game.Room.IsConnected,
        runningInGame = Game.Room.IsRunningInGame,
        roomLevel = Game.Room.RoomLevel,
        hasLightProbes = LightmapSettings.lightProbes != null,
        reflectionProbes = StandInState.LiveObjects.OfType<ReflectionProbe>()
            .Select(probe => $"{probe.mode}, {(probe.customBakedTexture is Cubemap ? "room" : "own")}"),
        problem = Game.Room.Problem,
        lighting = Game.Room.Lighting is { } lighting
            ? new { lighting.RoomLevel, lighting.SwitchCount, lighting.Key.Slot } : null,
        events = Game.Events,
        log = StandInState.Log,
        requestedPermissions = StandInState.RequestedPermissions,
        objects =
            StandInState.LiveObjects.Where(o => o != Texture2D.blackTexture).Select(o => o.GetType().Name).ToArray(),
        uploads = (RenderSettings.customReflectionTexture as Cubemap)?.Uploads ?? 0,
        shaderVectors = StandInState.GlobalVectors.ToDictionary(pair => pair.Key, pair => List(pair.Value)),
        shaderArrays = StandInState.GlobalArrays.ToDictionary(pair => pair.Key, pair => pair.Value.Select(List)),
        scene = new
        {
            lights = StandInState.LiveObjects.OfType<Light>().Where(light => light.enabled).Select(Describe),
            probe = List(RenderSettings.ambientProbe),
            RenderSettings.ambientMode, RenderSettings.ambientIntensity,
            RenderSettings.defaultReflectionMode, RenderSettings.reflectionIntensity,
            sun = RenderSettings.sun?.name,
        },
        point = Game.Point?.gameObject.GetComponent<Renderer>() is Renderer lit
            ? new { usage = lit.lightProbeUsage, probe = List(lit.Properties.Probe) } : null,
        hands = StandInState.DrawCalls.Select(drawn =>
            Describe(drawn.toWorld, drawn.material, drawn.properties, drawn.mesh)),
    };

    public static byte[] GetCubemapMip(int mip) => MemoryMarshal.AsBytes<ushort>(
        ((Cubemap)RenderSettings.customReflectionTexture).Halves.Skip(6 * mip).Take(6).SelectMany(face =>
            face).ToArray()).ToArray();

    public static byte[] GetHandTexture(string name) =>
        StandInState.DrawCalls[0].properties.Values[Shader.PropertyToID(name)].texture.Bytes;

    static object Describe(Light light) => new
    {
        towards = List(light.transform.rotation * -Vector3.forward), position = List(light.transform.position),
        color = new[] { light.color.r, light.color.g, light.color.b }, light.intensity, light.range, light.shadows,
        light.useColorTemperature, light.cullingMask, light.gameObject.layer, light.commandBufferCount,
        light.shadowStrength,
    };

    static object Describe(Matrix4x4 toWorld, Material material, MaterialPropertyBlock properties, Mesh mesh) => new
    {
        vertices = mesh.vertices.Select(vertex => List(toWorld.MultiplyPoint3x4(vertex))),
        mesh.triangles,
        tangents = List(properties.Values[Shader.PropertyToID("_Tangents")].vector),
        window = List(properties.Values[Shader.PropertyToID("_Window")].vector),
        opacity = properties.Values[Shader.PropertyToID("_Opacity")].vector.x,
        eye = properties.Values[Shader.PropertyToID("_Eye")].vector.x,
        sourceBlend = material.Floats[Shader.PropertyToID("_SourceBlend")],
    };

    static float[] List(Vector3 v) => new[] { v.x, v.y, v.z };
    static float[] List(Vector4 v) => new[] { v.x, v.y, v.z, v.w };
    static float[][] List(SphericalHarmonicsL2 probe) =>
        Enumerable.Range(0, 9).Select(i => new[] { probe[0, i], probe[1, i], probe[2, i] }).ToArray();
}
