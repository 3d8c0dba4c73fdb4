using System;
using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Softens the key light's shadows by its angular size. The catcher gets that size and, in the Built-in pipeline,
    /// the shadow map.
    /// </summary>
    sealed class KeyShadowDriver : IDisposable
    {
        const float MaxAngularSizeDeg = 90;

        // Other materials have a filter of fixed width, so their shadows fade instead, as in Godot's Compatibility.
        const float MaxFade = 0.3f, MaxFadeSizeDeg = 50;

        // x: the tangent of the angular radius, or 0 for Unity's own filter. y: world units per metre. z: 1 if the
        // Built-in pipeline has cascades.
        static readonly int ShadowId = Shader.PropertyToID("_RoomlightKeyShadow");

        readonly Light light;
        readonly CommandBuffer bindShadowMap;
        readonly PropertyOverride<LightShadows> filter;
        readonly PropertyOverride<float> strength;

        public KeyShadowDriver(Light light)
        {
            this.light = light;
            filter = new(() => light.shadows, value => light.shadows = value);
            strength = new(() => light.shadowStrength, value => light.shadowStrength = value);
            if (GraphicsSettings.currentRenderPipeline != null) return;
            bindShadowMap = new CommandBuffer { name = "roomlight key shadow map" };
            bindShadowMap.SetGlobalTexture("_RoomlightKeyShadowMap", BuiltinRenderTextureType.CurrentActive);
            light.AddCommandBuffer(LightEvent.AfterShadowMap, bindShadowMap);
        }

        public void Apply(in Lamp key, float unitsPerMetre)
        {
            filter.Apply(filter.GetOriginal() == LightShadows.None ? LightShadows.None : LightShadows.Soft);
            float softness = Math.Clamp(key.AngularSizeDeg / MaxFadeSizeDeg, 0, 1);
            strength.Apply(strength.GetOriginal() * (1 - MaxFade * softness));
            bool hasCascades = bindShadowMap != null && QualitySettings.shadowCascades > 1;
            // The catcher selects a cascade by its bounding sphere, which Close Fit does not have.
            bool isSupported = light.type == LightType.Directional
                && !(hasCascades && QualitySettings.shadowProjection == ShadowProjection.CloseFit);
            float tanRadius = MathF.Tan(Math.Clamp(key.AngularSizeDeg, 0, MaxAngularSizeDeg) * MathF.PI / 360);
            Shader.SetGlobalVector(
                ShadowId, new Vector4(isSupported ? tanRadius : 0, unitsPerMetre, hasCascades ? 1 : 0, 0));
        }

        public void Dispose()
        {
            Shader.SetGlobalVector(ShadowId, default);
            if (light != null)
            {
                filter.Restore();
                strength.Restore();
                if (bindShadowMap != null) light.RemoveCommandBuffer(LightEvent.AfterShadowMap, bindShadowMap);
            }
            bindShadowMap?.Release();
        }
    }
}
