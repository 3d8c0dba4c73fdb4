using System;
using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;

    public enum HandsMode
    {
        Off,
        CameraPixels,
        PassthroughHole,
    }

    /// <summary>Which parts of the room's light are applied, and how. Changes take effect on the next frame.</summary>
    [Serializable]
    public sealed class Settings
    {
        [Tooltip("Drive the key light. Off, its light joins the ambient light.")]
        public bool key = true;

        [Range(0, 3), Tooltip("Further lights, without shadows. Those left over join the ambient light.")]
        public int lesserLights = 3;

        public bool ambient = true;
        public bool reflections = true;

        [Min(0)] public float lightScale = 1, ambientScale = 1, reflectionScale = 1;

        [Min(0), Tooltip("Uniform light is added up to this mean brightness, so that a dark room stays playable.")]
        public float minBrightness;

        [Min(0), Tooltip("A brighter room is dimmed to this mean brightness. 1 is the camera's white.")]
        public float maxBrightness = 8;

        [Min(0), Tooltip("The time constant of the smoothing, in seconds.")]
        public float glideSeconds = 0.15f;

        [Min(0), Tooltip("Seconds between reflection cubemaps while the light changes.")]
        public float reflectionSeconds = 0.1f;

        [Tooltip("Keep the current lighting and ignore updates.")]
        public bool frozen;

        [Tooltip("Draw the real hands as the camera saw them, or as a hole through to the system's passthrough.")]
        public HandsMode hands = HandsMode.CameraPixels;

        internal LightRules Rules => new LightRules
        {
            Key = key, Lesser = lesserLights,
            LightScale = lightScale, AmbientScale = ambientScale, ReflectionScale = reflectionScale,
            MinBrightness = minBrightness, MaxBrightness = maxBrightness,
            SmoothingTimeS = glideSeconds, ReflectionIntervalS = reflectionSeconds,
        };

        /// <summary>
        /// One shadowed light, the rest folded into ambient, reflections once a second, and no hands.
        /// </summary>
        public void UseQuestPreset() => (key, lesserLights, reflectionSeconds, hands) = (true, 0, 1, HandsMode.Off);
    }
}
