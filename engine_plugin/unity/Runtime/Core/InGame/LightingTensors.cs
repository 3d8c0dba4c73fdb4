using System;
using System.Numerics;
using System.Runtime.InteropServices;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Copies the native estimator's output tensors into the messages that a sidecar would send.</summary>
    static class LightingTensors
    {
        const int Room = NativeMethods.RoomScope;
        const float MaxRgb9e5 = 65408;

        static readonly uint[] LatticeSizes = { 5, 25, 50, 100 };

        public static void ReadLighting(NativeEstimator estimator, Lighting lighting)
        {
            lighting.Clear();
            lighting.HasFrame = true;
            ReadOnlySpan<float> slots = estimator.GetTensor("light_slot");
            for (int rank = 0; rank < slots.Length; rank++)
                if (slots[rank] > 0)
                    ReadLight(estimator, Room, rank, lighting.HasKey ? lighting.Lesser.Add() : lighting.EditKey());
            ReadHarmonics(estimator, Room, lighting.EditHarmonics(), lighting.EditRemainderHarmonics());
            ReadRgb(estimator.GetTensor("gain"), lighting.EditGain());
            lighting.ShapeId = (ulong)estimator.ShapeId;
            lighting.Coverage = estimator.GetValue("coverage");
            lighting.Confidence = estimator.GetValue("confidence");
            lighting.RoomLevel = estimator.GetValue("room_level");
            lighting.SwitchCount = (uint)estimator.GetValue("switch_count");
            if (estimator.GetValue("has_hands") > 0 && estimator.GetValue("hands_confidence") > 0)
                ReadHands(estimator, lighting.EditHands());
        }

        /// <summary>Appends the point at that index, if the estimator has a lighting for it.</summary>
        public static void ReadPoint(
            NativeEstimator estimator, int index, string name, Vector3 position, Repeated<PointLighting> points)
        {
            if (estimator.GetTensor("harmonics", index).IsEmpty) return;
            PointLighting point = points.Add();
            point.Name = name;
            Axes.ToWire(position, point.EditPosition());
            if (estimator.GetValue("light_slot", 0, index) > 0) ReadLight(estimator, index, 0, point.EditKey());
            ReadHarmonics(estimator, index, point.EditHarmonics(), point.EditRemainderHarmonics());
        }

        public static void ReadPanoramas(NativeEstimator estimator, Panoramas panoramas)
        {
            EncodePanorama(estimator.GetTensor("panorama"), panoramas.Whole);
            EncodePanorama(estimator.GetTensor("remainder_panorama"), panoramas.Remainder);
        }

        static void ReadLight(NativeEstimator estimator, int scope, int rank, Light light)
        {
            ReadVector(estimator.GetTensor("light_direction", scope).Slice(3 * rank), light.EditDirection());
            ReadVector(estimator.GetTensor("light_position", scope).Slice(3 * rank), light.EditPosition());
            ReadRgb(estimator.GetTensor("light_color", scope).Slice(3 * rank), light.EditColor());
            light.Intensity = estimator.GetValue("light_intensity", rank, scope);
            light.Kelvin = estimator.GetValue("light_kelvin", rank, scope);
            light.AngularSizeDeg = estimator.GetValue("light_size_deg", rank, scope);
            light.Slot = (uint)estimator.GetValue("light_slot", rank, scope);
            light.Confidence = estimator.GetValue("key_confidence");
        }

        static void ReadHands(NativeEstimator estimator, HandsReading hands)
        {
            ReadVector(estimator.GetTensor("hands_direction"), hands.EditDirection());
            hands.Confidence = estimator.GetValue("hands_confidence");
            hands.AmbientOnly = estimator.GetValue("hands_is_ambient_only") > 0;
            for (int i = 0; i < LatticeSizes.Length; i++)
            {
                LatticeClass lattice = hands.Classes.Add();
                (lattice.Size, lattice.Index) = (LatticeSizes[i], (uint)estimator.GetValue("hands_classes", i));
            }
        }

        static void ReadHarmonics(NativeEstimator estimator, int scope, Harmonics whole, Harmonics remainder)
        {
            foreach (float value in estimator.GetTensor("harmonics", scope)) whole.Coefficients.Add(value);
            foreach (float value in estimator.GetTensor("remainder_harmonics", scope))
                remainder.Coefficients.Add(value);
        }

        static void ReadVector(ReadOnlySpan<float> values, Vec3 vector) =>
            (vector.X, vector.Y, vector.Z) = (values[0], values[1], values[2]);

        static void ReadRgb(ReadOnlySpan<float> values, Rgb color) =>
            (color.R, color.G, color.B) = (values[0], values[1], values[2]);

        /// <summary>RGB9E5: three 9-bit mantissas, and the 5-bit exponent of the largest.</summary>
        static void EncodePanorama(ReadOnlySpan<float> values, Panorama panorama)
        {
            ReadOnlySpan<Vector3> colors = MemoryMarshal.Cast<float, Vector3>(values);
            panorama.Height = (uint)Math.Sqrt(colors.Length / 2);
            panorama.Width = 2 * panorama.Height;
            panorama.Rgb9e5.Clear();
            Span<uint> texels = MemoryMarshal.Cast<byte, uint>(panorama.Rgb9e5.Extend(4 * colors.Length));
            for (int i = 0; i < texels.Length; i++)
            {
                Vector3 color = Vector3.Clamp(colors[i], Vector3.Zero, new Vector3(MaxRgb9e5));
                int largest = BitConverter.SingleToInt32Bits(Math.Max(color.X, Math.Max(color.Y, color.Z)));
                // Rounding the largest first gives it the next exponent when its mantissa would overflow.
                int exponent = Math.Clamp((largest + (1 << 14) >> 23) - 111, 0, 31);
                color = color * BitConverter.Int32BitsToSingle(151 - exponent << 23) + new Vector3(0.5f);
                texels[i] = (uint)color.X | (uint)color.Y << 9 | (uint)color.Z << 18 | (uint)exponent << 27;
            }
        }
    }
}
