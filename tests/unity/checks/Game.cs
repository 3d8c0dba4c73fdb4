using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using System.Threading;
using Meta.XR;
using Roomlight;
using Roomlight.Core;
using UnityEngine;
using UnityEngine.Rendering;
using UnityEngine.XR;
using UnityEngine.XR.Hands;

/// <summary>A scene of stand-ins: an XR origin with a camera, a sun, and a RoomLight.</summary>
static class Game
{
    public static readonly Transform Origin = new GameObject("Origin").transform;
    public static readonly Light Sun = new GameObject("Sun").AddComponent<Light>();
    public static RoomLight Room;
    public static readonly Dictionary<string, int> Events =
        new() { ["connected"] = 0, ["disconnected"] = 0, ["lightingChanged"] = 0, ["lightSwitched"] = 0 };
    public static RoomLightPoint Point;
    public static FramePusher Pusher;

    static readonly XRInputSubsystem Input = new();
    static readonly XRHandSubsystem Hands = new();
    static double skippedS, simulatedS;

    static Game()
    {
        StandInState.ParseJson = (text, type) =>
        {
            try { return JsonSerializer.Deserialize(text, type, Program.Json); }
            catch (JsonException) { throw new ArgumentException("JSON parse error."); }
        };
        Camera.main = new GameObject("Eye").AddComponent<Camera>();
        Camera.main.transform.SetParent(Origin, false);
        (Sun.type, Sun.intensity, Sun.useColorTemperature) = (LightType.Directional, 1.5f, true);
        RenderSettings.ambientProbe = new SphericalHarmonicsL2 { [0, 0] = 0.25f };
        ReplaceRoomLight();
    }

    /// <summary>As a new scene does.</summary>
    public static void ReplaceRoomLight()
    {
        Room = new GameObject("Room").AddComponent<RoomLight>();
        Room.lightSwitched.AddListener(() => Events["lightSwitched"]++);
        Room.link.connect = false; // Tests set their own port.
        Room.connected.AddListener(() => Events["connected"]++);
        Room.disconnected.AddListener(() => Events["disconnected"]++);
        Room.lightingChanged.AddListener(() => Events["lightingChanged"]++);
    }

    public static void Set(string part, Dictionary<string, JsonElement> fields)
    {
        object target = part switch
        {
            "room" => Room, "link" => Room.link, "settings" => Room.settings, "inGame" => Room.inGame, _ => Pusher,
        };
        foreach (var (name, value) in fields)
            target.GetType().GetField(name).SetValue(
                target, value.Deserialize(target.GetType().GetField(name).FieldType, Program.Json));
    }

    public static Settings GetSettings() => Room.settings;
    public static void Enable() => Room.OnEnable();
    public static void Disable() => Room.OnDisable();
    public static void AddSecondRoomLight() => new GameObject("Second").AddComponent<RoomLight>().OnEnable();
    public static void DisableAllRoomLights() =>
        Array.ForEach(SceneObjects.FindAll<RoomLight>(), room => room.OnDisable());
    public static void AddReflectionProbe(ReflectionProbeMode mode) =>
        new GameObject("Probe").AddComponent<ReflectionProbe>().mode = mode;
    public static void MoveSceneToLayer(int layer) =>
        (Sun.gameObject.layer, Sun.cullingMask, Camera.main.cullingMask) = (layer, 1 << layer, 1 << layer);
    public static void RemoveSun() => UnityEngine.Object.Destroy(Sun.gameObject);
    public static void AnimateRenderSettings(float intensity) =>
        (RenderSettings.ambientIntensity, RenderSettings.reflectionIntensity) = (intensity, intensity);
    public static void ResumeApplication() => StandInState.Send(Room, "OnApplicationPause", false);
    public static void UseQuestPreset() => Room.settings.UseQuestPreset();
    public static byte[] Save() => Room.SaveLighting();
    public static void Load(byte[] file) => Room.LoadLighting(file);
    public static void AssignSaved(byte[] file) => Room.savedLighting = new TextAsset { name = "Saved", bytes = file };
    public static void Pair(string text) =>
        StandInState.Resources[Link.PairingResource] =
            new TextAsset { bytes = System.Text.Encoding.UTF8.GetBytes(text) };
    public static void UsePipeline(bool urp) =>
        (GraphicsSettings.lightsUseLinearIntensity, GraphicsSettings.currentRenderPipeline) =
            (urp, urp ? new RenderPipelineAsset() : null);
    public static void UsePointKey() => (Room.keyLight, Sun.type) = (Sun, LightType.Point);
    public static void AddBakedLighting() =>
        (LightmapSettings.lightProbes, LightmapSettings.lightmaps) = (new LightProbes(), new LightmapData[1]);
    public static void ChangeScene(float ambientIntensity) =>
        (StandInState.Scene, RenderSettings.ambientMode, RenderSettings.ambientIntensity) =
            (1, AmbientMode.Skybox, ambientIntensity);

    public static void Move(string what, float[] position, float[] euler, float scale)
    {
        Transform moved = what == "origin" ? Origin : Camera.main.transform;
        (moved.localPosition, moved.localRotation) = (Vector(position), Quaternion.Euler(Vector(euler)));
        moved.localScale = new Vector3(scale, scale, scale);
    }

    public static void SetTracking(float[] position, float[] euler, float[] leftPalm, int controllers)
    {
        if (StandInState.Subsystems.Count == 0) StandInState.Subsystems.AddRange(new object[] { Input, Hands });
        StandInState.Head = position == null ? null : new Pose(Vector(position), Quaternion.Euler(Vector(euler)));
        Hands.leftHand = new XRHand { Palm = leftPalm == null ? null : Vector(leftPalm) };
        StandInState.Controllers = controllers;
    }

    public static void AddDisplay(float refreshRateHz) =>
        StandInState.Subsystems.Add(new XRDisplaySubsystem { RefreshRateHz = refreshRateHz });

    /// <summary>Runs one frame, and returns how far ahead of it the newest tracking sample is stamped.</summary>
    public static double MeasurePosePredictionS()
    {
        var (nowS, sample) = (Clock.Now, new TrackingState());
        Room.Step(nowS);
        Room.PoseHistory.TryGet(double.MaxValue, sample);
        return sample.TimeS - nowS;
    }

    public static void UseAndroid() => Application.platform = RuntimePlatform.Android;

    public static void Recentre() => Input.TryRecenter();

    public static void AddPoint(float[] position)
    {
        Point = GameObject.CreatePrimitive(PrimitiveType.Sphere).AddComponent<RoomLightPoint>();
        Point.transform.position = Vector(position);
        StandInState.Send(Point, "OnEnable");
    }

    public static void RemovePoint() => StandInState.Send(Point, "OnDisable");

    public static void SetCameraImage(int width, int height, byte[] rgba) =>
        StandInState.CameraTexture = new Texture { width = width, height = height, Bytes = rgba };

    public static bool PushFrame(int maxWidth) => Room.PushFrame(
        StandInState.CameraTexture, new Shot { TimeS = Clock.Now, Camera = StandInState.Head?.ToCore() }, maxWidth);

    public static void AddWebCam() => Pusher = Room.gameObject.AddComponent<WebCamPusher>();

    public static void AddPassthrough(int[] sensor, float[] focal, float[] principal)
    {
        UseAndroid();
        new GameObject("The game's own").AddComponent<PassthroughCameraAccess>().Intrinsics = new()
        {
            SensorResolution = new(sensor[0], sensor[1]), FocalLength = new(focal[0], focal[1]), PrincipalPoint =
                new(principal[0], principal[1]),
        };
        Pusher = Room.gameObject.AddComponent<PassthroughPusher>();
    }

    public static void GrantPermission(string permission) => StandInState.GrantedPermissions.Add(permission);

    /// <summary>Marks the passthrough camera as updated for the next frame only.</summary>
    public static void SignalNewCameraFrame() =>
        UnityEngine.Object.FindAnyObjectByType<PassthroughCameraAccess>().IsUpdatedThisFrame = true;

    /// <summary>Runs one frame on a simulated clock.</summary>
    public static void RunFrame(double elapsedS) => Room.Step(simulatedS += elapsedS);

    /// <summary>Runs frames, advancing the clock by an extra skipS before each.</summary>
    public static void Run(int frames, double skipS)
    {
        for (int i = 0; i < frames; i++)
        {
            StandInState.DrawCalls.Clear();
            if (Pusher != null) StandInState.Send(Pusher, "Update");
            if (RoomLight.Active != null) Room.Step(Clock.Now + (skippedS += skipS));
            if (Pusher != null) StandInState.Send(Pusher, "LateUpdate");
            foreach (var access in StandInState.LiveObjects.OfType<PassthroughCameraAccess>())
                access.IsUpdatedThisFrame = false;
        }
    }

    /// <summary>
    /// Runs at about 90 frames per second until that many lightings arrive. Counts all threads' bytes.
    /// </summary>
    public static object Measure(int lightings)
    {
        StandInState.RecordsDraws = false;
        var updatePusher = Pusher?.GetType().GetMethod("Update", BindingFlags.Instance | BindingFlags.NonPublic)
            .CreateDelegate<Action>(Pusher);
        var frameMs = new List<double>(100_000);
        int until = Events["lightingChanged"] + lightings;
        long before = GC.GetTotalAllocatedBytes(true);
        while (Events["lightingChanged"] < until && frameMs.Count < frameMs.Capacity)
        {
            double startMs = CpuClock.ReadMs();
            if (updatePusher != null) updatePusher();
            else if (StandInState.CameraTexture != null) PushFrame(64);
            Room.Step(Clock.Now + skippedS);
            frameMs.Add(CpuClock.ReadMs() - startMs);
            Thread.Sleep(11);
        }
        long bytes = GC.GetTotalAllocatedBytes(true) - before;
        return new { bytes, frameMs = frameMs.Average() };
    }

    static Vector3 Vector(float[] v) => new(v[0], v[1], v[2]);
}
