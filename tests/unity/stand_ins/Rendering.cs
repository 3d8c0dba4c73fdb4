using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine.Rendering;

namespace UnityEngine
{
    public enum LightType { Spot, Directional, Point }
    public enum LightShadows { None, Hard, Soft }
    public enum ShadowProjection { CloseFit, StableFit }
    public enum ColorSpace { Gamma, Linear }
    public enum CubemapFace { PositiveX, NegativeX, PositiveY, NegativeY, PositiveZ, NegativeZ }
    public enum TextureFormat { RGBA32 = 4, RGBAHalf = 17, RFloat = 18, RGBAFloat = 20 }
    public enum RenderTextureFormat { ARGB32 }
    public enum RenderTextureReadWrite { sRGB = 2 }
    public enum TextureWrapMode { Repeat, Clamp }
    public enum FilterMode { Bilinear = 1, Trilinear }

    public struct LightBakingOutput { public bool isBaked; }

    public sealed class Light : Behaviour
    {
        public LightType type { get; set; } = LightType.Point;
        public LightShadows shadows { get; set; }
        public Color color { get; set; } = Color.white;
        public float intensity { get; set; } = 1;
        public float range { get; set; } = 10;
        public bool useColorTemperature { get; set; }
        public LightBakingOutput bakingOutput { get; set; }
        public float shadowStrength { get; set; } = 1;
        public int cullingMask { get; set; } = -1;
        public int renderingLayerMask { get; set; } = 1;
        public int commandBufferCount { get; private set; }
        public void AddCommandBuffer(LightEvent evt, CommandBuffer buffer) => commandBufferCount++;
        public void RemoveCommandBuffer(LightEvent evt, CommandBuffer buffer) => commandBufferCount--;
    }

    public sealed class Camera : Behaviour
    {
        public static Camera main { get; set; }
        public int cullingMask { get; set; } = -1;
        public float fieldOfView { get; set; }
    }

    public class Renderer : Component
    {
        public readonly MaterialPropertyBlock Properties = new MaterialPropertyBlock();
        public Material material { get; set; }
        public LightProbeUsage lightProbeUsage { get; set; } = LightProbeUsage.BlendProbes;
        public void GetPropertyBlock(MaterialPropertyBlock properties) => properties.Probe = Properties.Probe;
        public void SetPropertyBlock(MaterialPropertyBlock properties) => Properties.Probe = properties.Probe;
    }

    public sealed class ReflectionProbe : Behaviour
    {
        public enum ReflectionProbeEvent { ReflectionProbeAdded, ReflectionProbeRemoved }
        public static event Action<ReflectionProbe, ReflectionProbeEvent> reflectionProbeChanged;
        public ReflectionProbe() => reflectionProbeChanged?.Invoke(this, ReflectionProbeEvent.ReflectionProbeAdded);
        public ReflectionProbeMode mode { get; set; }
        public Texture customBakedTexture { get; set; }
    }

    public sealed class LightmapData { }
    public sealed class LightProbes : Object { }

    public static class LightmapSettings
    {
        public static LightProbes lightProbes { get; set; }
        public static LightmapData[] lightmaps { get; set; } = { };
    }

    public static class QualitySettings
    {
        public static ColorSpace activeColorSpace => ColorSpace.Linear;
        public static int shadowCascades => 2;
        public static ShadowProjection shadowProjection => ShadowProjection.StableFit;
    }

    public static class SystemInfo { public static bool supportsAsyncGPUReadback => true; }

    public static class RenderSettings
    {
        public static Light sun { get; set; }
        public static AmbientMode ambientMode { get; set; }
        public static float ambientIntensity { get; set; } = 0.7f;
        public static SphericalHarmonicsL2 ambientProbe { get; set; }
        public static DefaultReflectionMode defaultReflectionMode { get; set; }
        public static Texture customReflectionTexture { get; set; }
        public static float reflectionIntensity { get; set; } = 0.6f;
    }

    public class Texture : Object
    {
        /// <summary>RGBA, bottom row first; after LoadImage, the file.</summary>
        public virtual byte[] Bytes { get; set; }
        public virtual int width { get; set; }
        public virtual int height { get; set; }
        public TextureWrapMode wrapMode { get; set; }
        public FilterMode filterMode { get; set; }
    }

    public sealed class Texture2D : Texture
    {
        public Texture2D(int width, int height, TextureFormat textureFormat, bool mipChain, bool linear) { }
        public void SetPixelData<T>(T[] data, int mipLevel) where T : struct
        {
            Span<byte> bytes = System.Runtime.InteropServices.MemoryMarshal.AsBytes<T>(data);
            bytes.CopyTo(Bytes ??= new byte[bytes.Length]);
        }
        public void Apply(bool updateMipmaps) { }
        public static Texture2D blackTexture { get; } = new Texture2D(4, 4, TextureFormat.RGBA32, false, false);
    }

    public static class ImageConversion
    {
        /// <summary>Keeps the file undecoded, unless a test has set a decoder.</summary>
        public static bool LoadImage(this Texture2D tex, byte[] data)
        {
            if (StandInState.DecodeImage == null) return (tex.Bytes = data) != null;
            if (!(StandInState.DecodeImage(data) is Texture decoded)) return false;
            (tex.width, tex.height, tex.Bytes) = (decoded.width, decoded.height, decoded.Bytes);
            return true;
        }
    }

    public class RenderTexture : Texture
    {
        public RenderTexture(
            int width, int height, int depth, RenderTextureFormat format, RenderTextureReadWrite readWrite) =>
            (this.width, this.height, Bytes) = (width, height, new byte[4 * width * height]);
        public static RenderTexture active { get; set; }
        public static RenderTexture GetTemporary(
            int width, int height, int depthBuffer, RenderTextureFormat format, RenderTextureReadWrite readWrite) =>
            new RenderTexture(width, height, depthBuffer, format, readWrite);
        public static void ReleaseTemporary(RenderTexture temp) => Destroy(temp);
    }

    public struct WebCamDevice { }

    public sealed class WebCamTexture : Texture
    {
        public WebCamTexture(string deviceName, int requestedWidth, int requestedHeight) { }
        public static WebCamDevice[] devices => new WebCamDevice[StandInState.CameraTexture == null ? 0 : 1];
        public override byte[] Bytes => StandInState.CameraTexture.Bytes;
        public override int width => StandInState.CameraTexture.width;
        public override int height => StandInState.CameraTexture.height;
        public bool didUpdateThisFrame { get; private set; }
        public bool videoVerticallyMirrored => false;
        public void Play() => didUpdateThisFrame = true;
        public void Stop() => didUpdateThisFrame = false;
    }

    public sealed class Cubemap : Texture
    {
        /// <summary>By mip, then face.</summary>
        public readonly ushort[][] Halves;
        public int Uploads;
        public Cubemap(int width, TextureFormat textureFormat, bool mipChain) => Halves = Enumerable
            .Range(0, 6 * ((int)Math.Round(Math.Log(width, 2)) + 1)).Select(i =>
                new ushort[4 * width * width >> 2 * (i / 6)]).ToArray();
        public void SetPixelData<T>(T[] data, int mipLevel, CubemapFace face, int sourceDataStartIndex = 0) =>
            Array.Copy(data, sourceDataStartIndex, Halves[6 * mipLevel + (int)face], 0, Halves[6 * mipLevel].Length);
        public void Apply(bool updateMipmaps) => Uploads++;
    }

    public sealed class Mesh : Object
    {
        readonly List<Vector3> copiedVertices = new List<Vector3>();
        public Vector3[] vertices
        {
            get => copiedVertices.ToArray();
            set { copiedVertices.Clear(); copiedVertices.AddRange(value); }
        }
        public void RecalculateBounds() { }
        public int[] triangles { get; set; }
    }

    public sealed class Shader : Object
    {
        static readonly List<string> Names = new List<string>();
        public static int PropertyToID(string name)
        {
            if (!Names.Contains(name)) Names.Add(name);
            return Names.IndexOf(name);
        }
        public static void SetGlobalFloat(int nameID, float value) =>
            SetGlobalVector(nameID, new Vector4(value, 0, 0, 0));
        public static void SetGlobalVector(int nameID, Vector4 value) =>
            StandInState.GlobalVectors[Names[nameID]] = value;
        public static void SetGlobalVectorArray(int nameID, Vector4[] values) =>
            StandInState.GlobalArrays[Names[nameID]] = values;
    }

    public class Material : Object
    {
        public readonly Dictionary<int, float> Floats = new Dictionary<int, float>();
        public Material(Shader shader) { }
        public Color color { get; set; }
        public void SetFloat(int nameID, float value) => Floats[nameID] = value;
        public void SetFloat(string name, float value) => SetFloat(Shader.PropertyToID(name), value);
    }

    public sealed class MaterialPropertyBlock
    {
        public Dictionary<int, (Vector4 vector, Texture texture)> Values = new Dictionary<int, (Vector4, Texture)>();
        public SphericalHarmonicsL2 Probe;
        public void SetFloat(int nameID, float value) => SetVector(nameID, new Vector4(value, 0, 0, 0));
        public void SetVector(int nameID, Vector4 value) => Values[nameID] = (value, null);
        public void SetTexture(int nameID, Texture value) =>
            Values[nameID] = (default, value ?? throw new ArgumentNullException());
        public void CopySHCoefficientArraysFrom(SphericalHarmonicsL2[] lightProbes) => Probe = lightProbes[0];
    }

    public static class Graphics
    {
        /// <summary>One bilinear sample for each destination texel, with no mipmaps.</summary>
        public static void Blit(Texture source, RenderTexture dest, Vector2 scale, Vector2 offset)
        {
            (byte[] input, byte[] output, int width, int height) =
                (source.Bytes, dest.Bytes, source.width, source.height);
            double startMs = CpuClock.ReadMs();
            for (int y = 0; y < dest.height; y++)
                for (int x = 0; x < dest.width; x++)
                {
                    var (left, right, u) = FindNeighbours((x + 0.5) / dest.width * scale.x + offset.x, width);
                    var (lower, upper, v) = FindNeighbours((y + 0.5) / dest.height * scale.y + offset.y, height);
                    for (int channel = 0; channel < 4; channel++)
                    {
                        double SampleRow(int row) => input[4 * (row * width + left) + channel] * (1 - u)
                            + input[4 * (row * width + right) + channel] * u;
                        output[4 * (y * dest.width + x) + channel] =
                            (byte)(SampleRow(lower) * (1 - v) + SampleRow(upper) * v + 0.5);
                    }
                }
            CpuClock.ExcludedMs += CpuClock.ReadMs() - startMs;
        }

        static (int, int, double) FindNeighbours(double coordinate, int size)
        {
            double texel = Math.Clamp(coordinate * size - 0.5, 0, size - 1);
            return ((int)texel, Math.Min((int)texel + 1, size - 1), texel - (int)texel);
        }

        public static void DrawMesh(
            Mesh mesh, Matrix4x4 matrix, Material material, int layer, Camera camera, int submeshIndex,
            MaterialPropertyBlock properties, bool castShadows, bool receiveShadows)
        {
            if (StandInState.RecordsDraws)
                StandInState.DrawCalls.Add((matrix, material,
                    new MaterialPropertyBlock { Values = properties.Values.ToDictionary(p => p.Key, p => p.Value) },
                    mesh));
        }
    }
}

namespace UnityEngine.Rendering
{
    public enum AmbientMode { Skybox, Custom = 4 }
    public enum DefaultReflectionMode { Skybox, Custom }
    public enum LightProbeUsage { BlendProbes = 1, CustomProvided = 4 }
    public enum ReflectionProbeMode { Baked, Realtime, Custom }
    public enum BlendMode { Zero, One }
    public enum LightEvent { AfterShadowMap = 1 }
    public enum BuiltinRenderTextureType { CurrentActive = 1 }
    public class RenderPipelineAsset : Object { }

    public class CommandBuffer
    {
        public string name { get; set; }
        public void SetGlobalTexture(string name, BuiltinRenderTextureType value) { }
        public void Release() { }
    }

    public static class GraphicsSettings
    {
        public static RenderPipelineAsset currentRenderPipeline { get; set; }
        public static bool lightsUseLinearIntensity { get; set; } = true;
    }

    public unsafe struct SphericalHarmonicsL2
    {
        fixed float values[27];
        public float this[int rgb, int coefficient] { get => values[9 * rgb + coefficient]; set =>
            values[9 * rgb + coefficient] = value; }
    }

    public struct AsyncGPUReadbackRequest
    {
        internal byte[] bytes;
        public bool done => true;
        public bool hasError => false;
        public Unity.Collections.NativeArray<T> GetData<T>(int layer = 0) where T : struct =>
            new Unity.Collections.NativeArray<T> { items = bytes as T[] };
    }

    public static class AsyncGPUReadback
    {
        public static AsyncGPUReadbackRequest Request(Texture src, int mipIndex, TextureFormat dstFormat) =>
            new AsyncGPUReadbackRequest { bytes = src.Bytes };
    }
}

namespace Unity.Collections
{
    public struct NativeArray<T> where T : struct
    {
        internal T[] items;
        public ReadOnlySpan<T> AsReadOnlySpan() => items;
    }
}
