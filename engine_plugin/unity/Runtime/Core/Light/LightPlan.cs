using System;
using System.Numerics;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>
    /// A lighting partitioned into engine lights and ambient light, so that each source counts exactly once. It is in
    /// the lighting's space, and is independent of earlier updates.
    /// </summary>
    sealed class LightPlan
    {
        public const int SlotCount = 4, MaxLamps = 1 + SlotCount;

        /// <summary>The key at index 0, lesser lights at their slots. Absent and folded lights are black.</summary>
        public readonly Lamp[] Lamps = new Lamp[MaxLamps];

        /// <summary>The lights that have no Light and are not part of the remainder.</summary>
        public readonly Lamp[] Folded = new Lamp[MaxLamps];
        public readonly Ambient Ambient = new Ambient();

        public Space Space { get; private set; }

        /// <summary>True when no Light is driven, so ambient and reflections use the whole lighting.</summary>
        public bool UsesWhole { get; private set; }

        /// <summary>The lighting's gain, reduced to respect MaxBrightness.</summary>
        public Vector3 Gain { get; private set; }

        /// <summary>Uniform white radiance, added to reach MinBrightness.</summary>
        public float Fill { get; private set; }

        /// <param name="point">One of the lighting's points; null computes the global plan.</param>
        public void Compute(Lighting lighting, in LightRules rules, PointLighting point = null)
        {
            Space = lighting.Frame.Space;
            UsesWhole = !rules.Key && rules.Lesser == 0;
            Gain = new Vector3(lighting.Gain.R, lighting.Gain.G, lighting.Gain.B);
            float brightness = Math.Max(0, Lamp.GetLuminance(Ambient.GetMean(lighting.Harmonics) * Gain));
            if (brightness > rules.MaxBrightness) Gain *= rules.MaxBrightness / brightness;
            Fill = Math.Max(0, rules.MinBrightness - brightness);

            Ambient.Set(UsesWhole
                ? point?.Harmonics ?? lighting.Harmonics
                : point?.RemainderHarmonics ?? lighting.RemainderHarmonics, Gain);
            Array.Clear(Lamps, 0, MaxLamps);
            Array.Clear(Folded, 0, MaxLamps);
            for (int rank = 0; !UsesWhole && rank < SlotCount && rank <= lighting.Lesser.Count; rank++)
            {
                Light light = rank == 0 ? GetKey(lighting, point) : lighting.Lesser[rank - 1];
                if (light == null) continue;
                int index = rank > 0 && light.Slot >= 1 && light.Slot <= SlotCount ? (int)light.Slot : rank;
                if (rank == 0 ? rules.Key : rank <= rules.Lesser)
                    Lamps[index] = new Lamp(light, Gain * rules.LightScale);
                else Ambient.Add(Folded[index] = new Lamp(light, Gain));
            }
            for (int i = 0; i < Ambient.Terms.Length; i++) Ambient.Terms[i] *= rules.AmbientScale;
            Ambient.Terms[0] += new Vector3(Fill);
        }

        static Light GetKey(Lighting lighting, PointLighting point) =>
            point == null ? (lighting.HasKey ? lighting.Key : null) : (point.HasKey ? point.Key : null);
    }
}
