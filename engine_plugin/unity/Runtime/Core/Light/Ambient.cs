using System;
using System.Collections.Generic;
using System.Numerics;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>
    /// Spherical harmonics in SphericalHarmonicsL2's convention, with all constants premultiplied: a white diffuse
    /// surface's radiance is the terms times 1, y, z, x, xy, yz, 3zz - 1, xz and xx - yy of its normal.
    /// </summary>
    sealed class Ambient
    {
        static readonly float[] Normalizations =
            { 0.282095f, 0.488603f, 0.488603f, 0.488603f, 1.092548f, 1.092548f, 0.315392f, 1.092548f, 0.546274f };
        static readonly float[] DiffuseWeights = { 1, 2 / 3f, 2 / 3f, 2 / 3f, 0.25f, 0.25f, 0.25f, 0.25f, 0.25f };

        // Scales bands 1 and 2 of a lamp that is projected here, so that its irradiance is non-negative.
        // The sidecar's harmonics are non-negative already, and are never windowed.
        const float LampWindow = 0.863f;

        public const int TermCount = 9;

        public readonly Vector3[] Terms = new Vector3[TermCount];

        /// <summary>The radiance, averaged over all directions.</summary>
        public static Vector3 GetMean(Harmonics harmonics) => ReadRgb(harmonics.Coefficients, 0) * Normalizations[0];

        public void Set(Harmonics harmonics, Vector3 gain)
        {
            for (int i = 0; i < TermCount; i++)
                Terms[i] = ReadRgb(harmonics.Coefficients, i) * gain
                    * (Normalizations[i] * DiffuseWeights[i] * Axes.GetHarmonicSign(i));
        }

        public void Add(in Lamp lamp)
        {
            for (int i = 0; i < TermCount; i++)
            {
                float weight =
                    MathF.PI * Normalizations[i] * Normalizations[i] * DiffuseWeights[i] * (i == 0 ? 1 : LampWindow);
                Terms[i] += lamp.Color * (weight * EvaluateBasis(i, lamp.Direction));
            }
        }

        public void InterpolateTowards(Ambient target, float weight)
        {
            for (int i = 0; i < TermCount; i++) Terms[i] = Vector3.Lerp(Terms[i], target.Terms[i], weight);
        }

        /// <summary>Sets this to a rotated copy of another, by evaluating that one along the rotated axes.</summary>
        public void SetRotated(Ambient other, Quaternion rotation)
        {
            Quaternion inverse = Quaternion.Conjugate(rotation);
            Vector3 x = Vector3.Transform(Vector3.UnitX, inverse), y = Vector3.Transform(Vector3.UnitY, inverse);
            Vector3 z = Vector3.Transform(Vector3.UnitZ, inverse);
            Vector3 xx = other.SumTerms(4, x), yy = other.SumTerms(4, y), zz = other.SumTerms(4, z);
            Terms[0] = other.Terms[0];
            Terms[1] = other.SumTerms(1, y) - yy;
            Terms[2] = other.SumTerms(1, z) - zz;
            Terms[3] = other.SumTerms(1, x) - xx;
            Terms[4] = other.SumTerms(4, x + y) - xx - yy;
            Terms[5] = other.SumTerms(4, y + z) - yy - zz;
            Terms[6] = zz / 2;
            Terms[7] = other.SumTerms(4, x + z) - xx - zz;
            Terms[8] = (xx - yy) / 2;
        }

        Vector3 SumTerms(int firstTerm, Vector3 direction)
        {
            Vector3 sum = Vector3.Zero;
            for (int i = firstTerm; i < TermCount; i++) sum += Terms[i] * EvaluateBasis(i, direction);
            return sum;
        }

        static float EvaluateBasis(int index, Vector3 v) => index switch
        {
            0 => 1,
            1 => v.Y,
            2 => v.Z,
            3 => v.X,
            4 => v.X * v.Y,
            5 => v.Y * v.Z,
            6 => 3 * v.Z * v.Z - v.LengthSquared(),
            7 => v.X * v.Z,
            _ => v.X * v.X - v.Y * v.Y,
        };

        static Vector3 ReadRgb(List<float> values, int index) =>
            new Vector3(values[3 * index], values[3 * index + 1], values[3 * index + 2]);
    }
}
