using System;
using System.Numerics;

namespace Roomlight.Core
{
    /// <summary>
    /// An RGBAHalf cubemap in Cubemap.SetPixelData's layout: faces +X, -X, +Y, -Y, +Z, -Z, each top row first. At this
    /// size a mip's texel is about as wide as the GGX lobe of the roughness that Unity samples it for, so a box filter
    /// approximates the convolution.
    /// </summary>
    sealed class CubeFaces
    {
        public const int Size = 64, MipCount = 7, TexelCount = 6 * Size * Size;

        public readonly ushort[] Halves = new ushort[GetOffset(MipCount, 0)];

        /// <summary>The index in <see cref="Halves"/> at which a mip's face starts.</summary>
        public static int GetOffset(int mip, int face) =>
            4 * face * (Size * Size >> 2 * mip) + (mip == 0 ? 0 : GetOffset(mip - 1, 6));

        /// <summary>The direction of a mip 0 texel, indexed across all faces.</summary>
        public static Vector3 GetDirection(int texel)
        {
            float u = (texel % Size + 0.5f) * 2 / Size - 1, v = (texel / Size % Size + 0.5f) * 2 / Size - 1;
            return Vector3.Normalize((texel / (Size * Size)) switch
            {
                0 => new Vector3(1, -v, -u),
                1 => new Vector3(-1, -v, u),
                2 => new Vector3(u, 1, v),
                3 => new Vector3(u, -1, -v),
                4 => new Vector3(u, -v, 1),
                _ => new Vector3(-u, -v, -1),
            });
        }

        /// <param name="texels">Mip 0 as radiance times solid angle, and solid angle. It is overwritten.</param>
        internal void Fill(Vector4[] texels)
        {
            for (int size = Size, offset = 0; size > 0; size /= 2)
            {
                for (int i = 0; i < 6 * size * size; i++)
                {
                    Vector4 radiance = texels[i] / texels[i].W;
                    Halves[offset++] = ToHalf(radiance.X);
                    Halves[offset++] = ToHalf(radiance.Y);
                    Halves[offset++] = ToHalf(radiance.Z);
                    Halves[offset++] = ToHalf(1);
                }
                for (int i = 0, half = size / 2; i < 6 * half * half; i++)
                {
                    int corner = i / half * 2 * size + i % half * 2;
                    texels[i] = texels[corner] + texels[corner + 1] + texels[corner + size] + texels[corner + size + 1];
                }
            }
        }

        /// <summary>Converts a non-negative float to a half: rebiases the exponent and rounds the mantissa.</summary>
        static ushort ToHalf(float value) => value < 6.2e-5f
            ? (ushort)(value * (1 << 24) + 0.5f)
            : (ushort)((BitConverter.SingleToInt32Bits(Math.Min(value, 65000)) - (112 << 23) + 0x1000) >> 13);
    }
}
