using System;
using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Applies a lamp to a Light. Disposing restores a scene's Light, or destroys a created one.</summary>
    sealed class LightDriver : IDisposable
    {
        // At a fifth of its range a point light's attenuation is 1 / distance² in URP, and 0.5 in Built-in.
        const float RangeInDistances = 5, BuiltInFalloff = 0.5f;

        public readonly Light Light;
        readonly bool isOwned;
        readonly (Vector3, Quaternion, Color, float, float, bool, bool) original;

        /// <param name="sceneLight">Null creates a directional light.</param>
        public LightDriver(Light sceneLight, LightShadows shadowsIfCreated = LightShadows.None)
        {
            isOwned = sceneLight == null;
            Light = isOwned
                ? TransientObjects.MarkTransient(new GameObject("roomlight lamp")).AddComponent<Light>() : sceneLight;
            if (isOwned)
                (Light.type, Light.shadows, Light.gameObject.layer) =
                    (LightType.Directional, shadowsIfCreated, FindRenderedLayer());
            original = (Light.transform.localPosition, Light.transform.localRotation, Light.color, Light.intensity,
                Light.range, Light.useColorTemperature, Light.enabled);
        }

        public void Apply(in Lamp lamp, in SpaceTransform spaceToWorld)
        {
            if (Light == null) return;
            Light.enabled = lamp.IsLit;
            if (!lamp.IsLit) return;
            Vector3 toLight = spaceToWorld.Rotation * lamp.Direction.ToUnity(), color = lamp.Color.ToUnity();
            Light.transform.rotation =
                Quaternion.LookRotation(-toLight, Mathf.Abs(toLight.y) < 0.999f ? Vector3.up : Vector3.forward);
            if (Light.type != LightType.Directional)
            {
                float distance = Lamp.DistanceM * spaceToWorld.Scale;
                Light.transform.position = spaceToWorld.ToWorld.MultiplyPoint3x4(lamp.Position.ToUnity());
                Light.range = RangeInDistances * distance;
                color *= GraphicsSettings.currentRenderPipeline != null ? distance * distance : 1 / BuiltInFalloff;
            }
            SetColor(new Color(color.x, color.y, color.z));
        }

        /// <summary>Makes this light reach the same renderers and cameras as another.</summary>
        public void CopyLayers(Light other)
        {
            if (Light == null || other == null) return;
            if (Light.cullingMask != other.cullingMask) Light.cullingMask = other.cullingMask;
            if (Light.renderingLayerMask != other.renderingLayerMask)
                Light.renderingLayerMask = other.renderingLayerMask;
            if (Light.gameObject.layer != other.gameObject.layer) Light.gameObject.layer = other.gameObject.layer;
        }

        public void Dispose()
        {
            if (Light == null) return;
            if (isOwned) TransientObjects.Destroy(Light.gameObject);
            else (Light.transform.localPosition, Light.transform.localRotation, Light.color, Light.intensity,
                Light.range, Light.useColorTemperature, Light.enabled) = original;
        }

        /// <summary>The main camera's lowest layer. A camera ignores lights on the layers that it culls.</summary>
        static int FindRenderedLayer()
        {
            for (int layer = 0; Camera.main != null && layer < 32; layer++)
                if ((Camera.main.cullingMask >> layer & 1) != 0) return layer;
            return 0;
        }

        /// <summary>
        /// Light.color is sRGB. Unity applies the intensity after decoding it, or (Built-in's default) before.
        /// </summary>
        void SetColor(Color linear)
        {
            bool linearIntensity = GraphicsSettings.lightsUseLinearIntensity;
            float peak = linear.maxColorComponent, intensity = linearIntensity ? peak : Mathf.LinearToGammaSpace(peak);
            Color color = linearIntensity ? (linear / peak).gamma : linear.gamma / intensity;
            (Light.color, Light.intensity) = (new Color(color.r, color.g, color.b), intensity);
            Light.useColorTemperature = false;
        }
    }
}
