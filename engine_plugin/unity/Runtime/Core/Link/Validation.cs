using System;
using System.IO;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Range and size checks that a parsed message must pass before a scene uses it.</summary>
    static class Validation
    {
        const int MaxPatches = 16;
        const float MaxMagnitude = 1e9f; // Far above real values, and low enough that products stay finite.

        public static void Check(Lighting lighting)
        {
            Check(lighting.Key);
            Check(lighting.Gain);
            Require(IsNonNegativeInRange(lighting.RoomLevel), "room_level is out of range.");
            Check(lighting.Harmonics);
            Check(lighting.RemainderHarmonics);
            for (int i = 0; i < lighting.Lesser.Count; i++) Check(lighting.Lesser[i]);
            for (int i = 0; i < lighting.Points.Count; i++)
            {
                Check(lighting.Points[i].Key);
                Check(lighting.Points[i].Harmonics);
                Check(lighting.Points[i].RemainderHarmonics);
            }
            if (!lighting.HasPanorama) return;
            Check(lighting.Panorama);
            Check(lighting.RemainderPanorama);
        }

        public static void Check(HandCutout cutout)
        {
            Require(cutout.Patches.Count <= MaxPatches, "A cut-out has too many patches.");
            for (int i = 0; i < cutout.Patches.Count; i++)
            {
                HandPatch patch = cutout.Patches[i];
                Intrinsics intrinsics = patch.Intrinsics;
                Require(intrinsics.Width > 0 && intrinsics.Height > 0 && Math.Min(intrinsics.Fx, intrinsics.Fy) > 1e-3f,
                    "A patch has invalid intrinsics.");
                Require(IsInRange(intrinsics.Cx) && IsInRange(intrinsics.Cy) && IsInRange(patch.DistanceM),
                    "A patch's cx, cy or distance_m is out of range.");
                foreach (float distanceM in patch.DistancesM)
                    Require(IsInRange(distanceM), "A patch's distances_m is out of range.");
                Check(patch.CameraToWorld.Position);
                Check(patch.PalmPosition);
            }
        }

        static void Check(Light light)
        {
            Check(light.Direction);
            Check(light.Position);
            Check(light.Color);
            Require(IsNonNegativeInRange(light.Intensity) && IsInRange(light.AngularSizeDeg),
                "A light's intensity or angular_size_deg is out of range.");
        }

        static void Check(Vec3 vector) =>
            Require(IsInRange(vector.X) && IsInRange(vector.Y) && IsInRange(vector.Z), "A vector is out of range.");

        static void Check(Rgb color) =>
            Require(IsNonNegativeInRange(color.R) && IsNonNegativeInRange(color.G) && IsNonNegativeInRange(color.B),
                "A colour is out of range.");

        static void Check(Harmonics harmonics)
        {
            Require(harmonics.Coefficients.Count == 27, "Harmonics must have 27 coefficients.");
            foreach (float value in harmonics.Coefficients) Require(IsInRange(value), "A harmonic is out of range.");
        }

        static void Check(Panorama panorama) => Require(
            panorama.Rgb9e5.Length > 0 && 4.0 * panorama.Width * panorama.Height == panorama.Rgb9e5.Length,
            "A panorama's size does not match its bytes.");

        static bool IsInRange(float value) => Math.Abs(value) <= MaxMagnitude;

        static bool IsNonNegativeInRange(float value) => value >= 0 && IsInRange(value);

        static void Require(bool condition, string errorMessage)
        {
            if (!condition) throw new InvalidDataException(errorMessage);
        }
    }
}
