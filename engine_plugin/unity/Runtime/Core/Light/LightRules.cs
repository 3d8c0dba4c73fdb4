using System;

namespace Roomlight.Core
{
    /// <summary>The settings that control how a lighting is applied.</summary>
    struct LightRules
    {
        public bool Key;

        /// <summary>The number of lesser lights that drive a Light. The rest are folded into ambient.</summary>
        public int Lesser;
        public float LightScale, AmbientScale, ReflectionScale;

        /// <summary>Bounds on the mean radiance, where 1 is the camera's white.</summary>
        public float MinBrightness, MaxBrightness;

        /// <summary>The time constant of the exponential smoothing.</summary>
        public float SmoothingTimeS;
        public float ReflectionIntervalS;

        /// <summary>The interpolation weight for a time step of <paramref name="elapsedS"/>.</summary>
        public float GetSmoothingWeight(double elapsedS) =>
            SmoothingTimeS > 0 ? 1 - (float)Math.Exp(-elapsedS / SmoothingTimeS) : 1;
    }
}
