using System;
using System.Numerics;
using System.Runtime.InteropServices;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>The inputs of one cubemap bake.</summary>
    sealed class BakeRequest
    {
        public readonly Panorama Panorama = new Panorama();
        public readonly Lamp[] Lamps = new Lamp[LightPlan.MaxLamps];
        public Quaternion ToWorld;
        public Vector3 Gain;
        public float Fill;

        /// <summary>The interpolation weight from the previous cubemap to this one.</summary>
        public float BlendWeight;
    }

    /// <summary>
    /// Resamples a panorama to a cubemap. Unity cannot rotate or tint a reflection, so both are baked in.
    /// </summary>
    sealed class CubemapRenderer
    {
        const float MaxLobeSharpness = 400; // Keeps a lobe a few texels wide.

        readonly Vector3[] directions = new Vector3[CubeFaces.TexelCount], blended = new Vector3[CubeFaces.TexelCount];
        readonly Vector2[] panoramaUvs = new Vector2[CubeFaces.TexelCount];
        readonly Vector4[] weighted = new Vector4[CubeFaces.TexelCount];
        readonly float[] solidAngles = new float[CubeFaces.TexelCount];
        Quaternion cachedRotation;

        public void Render(BakeRequest request, CubeFaces destination)
        {
            if (cachedRotation != request.ToWorld) ComputeDirections(request.ToWorld);
            ReadOnlySpan<uint> texels = MemoryMarshal.Cast<byte, uint>(request.Panorama.Rgb9e5.Span);
            int width = (int)request.Panorama.Width, height = (int)request.Panorama.Height;
            for (int i = 0; i < blended.Length; i++)
            {
                Vector3 radiance =
                    Sample(texels, width, height, panoramaUvs[i]) * request.Gain + new Vector3(request.Fill);
                blended[i] = Vector3.Lerp(blended[i], radiance, request.BlendWeight);
            }
            foreach (Lamp lamp in request.Lamps)
                if (lamp.IsLit) AddLobe(lamp, request.BlendWeight);
            for (int i = 0; i < blended.Length; i++) weighted[i] = new Vector4(blended[i], 1) * solidAngles[i];
            destination.Fill(weighted);
        }

        void ComputeDirections(Quaternion toWorld)
        {
            cachedRotation = toWorld;
            for (int i = 0; i < directions.Length; i++)
            {
                Vector3 inWorld = CubeFaces.GetDirection(i), size = Vector3.Abs(inWorld);
                float faceCosine = Math.Max(size.X, Math.Max(size.Y, size.Z));
                solidAngles[i] = faceCosine * faceCosine * faceCosine;
                directions[i] = Vector3.Transform(inWorld, Quaternion.Conjugate(toWorld));
                panoramaUvs[i] = Axes.GetPanoramaUv(directions[i]);
            }
        }

        /// <summary>A von Mises-Fisher lobe with the lamp's power, as wide as its disc.</summary>
        void AddLobe(in Lamp lamp, float weight)
        {
            float sharpness =
                Math.Clamp(2 / (1.0001f - MathF.Cos(lamp.AngularSizeDeg * MathF.PI / 360)), 3, MaxLobeSharpness);
            Vector3 peak = lamp.Color * (sharpness / 2 * weight);
            for (int i = 0; i < blended.Length; i++)
            {
                float exponent = sharpness * (Vector3.Dot(directions[i], lamp.Direction) - 1);
                if (exponent > -10) blended[i] += peak * MathF.Exp(exponent);
            }
        }

        static Vector3 Sample(ReadOnlySpan<uint> texels, int width, int height, Vector2 uv)
        {
            float x = uv.X * width + width - 0.5f, y = Math.Clamp(uv.Y * height - 0.5f, 0, height - 1);
            int left = (int)x % width, right = (left + 1) % width;
            int top = (int)y * width, bottom = Math.Min((int)y + 1, height - 1) * width;
            return Vector3.Lerp(
                Vector3.Lerp(DecodeRgb9e5(texels[top + left]), DecodeRgb9e5(texels[top + right]), x - (int)x),
                Vector3.Lerp(DecodeRgb9e5(texels[bottom + left]), DecodeRgb9e5(texels[bottom + right]), x - (int)x),
                y - (int)y);
        }

        /// <summary>RGB9E5: three nine-bit mantissas times 2 to the power of (exponent - 24).</summary>
        static Vector3 DecodeRgb9e5(uint texel) => new Vector3(texel & 511, texel >> 9 & 511, texel >> 18 & 511)
            * BitConverter.Int32BitsToSingle(((int)(texel >> 27) + 127 - 24) << 23);
    }
}
