using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using Roomlight;
using Roomlight.Wire;
using UnityEngine;

/// <summary>The in-game estimator's resources, cameras and outputs.</summary>
static class InGameChecks
{
    /// <summary>Makes a directory's files available as `roomlight install` does.</summary>
    public static void AddGraphResources(string directory, string[] fileNames)
    {
        foreach (string name in fileNames) SetGraphResource(name, File.ReadAllBytes(Path.Combine(directory, name)));
    }

    public static void SetGraphResource(string fileName, byte[] bytes) =>
        StandInState.Resources[GraphLoader.ResourceDirectory + fileName] =
            bytes == null ? null : new TextAsset { bytes = bytes };

    /// <summary>Each image's pixels are in a file named by its SHA-256, after its width and height.</summary>
    public static void AddCapturePusher(string directory, string decodedDirectory)
    {
        StandInState.DecodeImage = file =>
        {
            string path = Path.Combine(decodedDirectory, Convert.ToHexString(SHA256.HashData(file)).ToLower());
            if (!File.Exists(path)) return null;
            byte[] bytes = File.ReadAllBytes(path);
            return new Texture
            {
                width = BitConverter.ToInt32(bytes, 0), height = BitConverter.ToInt32(bytes, 4), Bytes = bytes[8..],
            };
        };
        var pusher = Game.Room.gameObject.AddComponent<CapturePusher>();
        (Game.Pusher, pusher.directory) = (pusher, directory);
    }

    public static void AddTexturePusher()
    {
        var pusher = Game.Room.gameObject.AddComponent<TexturePusher>();
        (Game.Pusher, pusher.texture, pusher.cameraPose) = (pusher, StandInState.CameraTexture, Camera.main.transform);
    }

    public static void UseReleaseBuild() => Debug.isDebugBuild = false;
    public static void PauseApplication() => StandInState.Send(Game.Room, "OnApplicationPause", true);
    public static byte[] SaveRoom() => Game.Room.SaveRoom();
    public static void RestoreRoom(byte[] room) => Game.Room.RestoreRoom(room);
    public static int GetUnloadedAssetCount() => StandInState.UnloadedAssetCount;

    public static byte[] GetCutout()
    {
        var bytes = new ByteBuffer();
        Game.Room.Cutout?.Write(new ProtoWriter(bytes));
        return bytes.Span.ToArray();
    }

    /// <summary>The file descriptors' targets and the threads' names, on Linux.</summary>
    public static object ListProcessResources() => new
    {
        files = Directory.GetFiles("/proc/self/fd").Select(path => new FileInfo(path).LinkTarget).ToArray(),
        threads = Directory.GetDirectories("/proc/self/task").Select(path => File.ReadAllText($"{path}/comm").Trim())
            .ToArray(),
    };

    public static void StartSelfTest() => StandInState.Send(Game.Room.gameObject.AddComponent<SelfTest>(), "Update");

    public static object RunSelfTest()
    {
        var test = Game.Room.gameObject.AddComponent<SelfTest>();
        for (; test.Report == null; System.Threading.Thread.Sleep(10)) StandInState.Send(test, "Update");
        return new { test.Report, test.HasPassed };
    }
}
