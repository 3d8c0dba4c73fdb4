using System;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Applies a lighting to the active scene. Each part is overridden on first use, and restored on release.
    /// </summary>
    sealed class SceneLighting : IDisposable
    {
        readonly Scene scene = SceneManager.GetActiveScene();
        readonly Light originalSun = RenderSettings.sun;
        readonly LightPlan plan = new LightPlan();
        readonly LightInterpolator interpolator = new LightInterpolator();
        readonly Ambient inWorld = new Ambient();
        readonly LightDriver[] lights = new LightDriver[LightPlan.MaxLamps];
        readonly ShaderGlobals shaderGlobals = new ShaderGlobals();
        readonly bool blocksForFirstBake;
        Light assignedKey;
        KeyShadowDriver keyShadow;
        AmbientDriver ambient;
        ReflectionDriver reflections;

        public SceneLighting(bool blocksForFirstBake) => this.blocksForFirstBake = blocksForFirstBake;

        /// <summary>RenderSettings are per scene, so saved values must not be restored into another.</summary>
        public bool IsForActiveScene => scene == SceneManager.GetActiveScene();

        public void Apply(
            LightingStore store, Settings settings, Light keyLight, in SpaceTransform spaceToWorld,
            double nowS, float elapsedS)
        {
            LightRules rules = settings.Rules;
            plan.Compute(store.Lighting, rules);
            interpolator.Update(plan, rules.GetSmoothingWeight(elapsedS));
            AcquireKey(settings.key, keyLight);
            for (int i = 0; i < lights.Length; i++)
            {
                Lamp lamp = interpolator.Lamps[i];
                if (i > 0 && lamp.IsLit) (lights[i] ??= new LightDriver(null)).CopyLayers(lights[0]?.Light);
                lights[i]?.Apply(lamp, spaceToWorld);
            }
            shaderGlobals.Publish(interpolator, spaceToWorld.Rotation, store.Lighting.RoomLevel);
            keyShadow?.Apply(interpolator.Lamps[0], spaceToWorld.Scale);

            if (settings.ambient)
            {
                inWorld.SetRotated(interpolator.Ambient, spaceToWorld.Rotation.ToCore());
                (ambient ??= new AmbientDriver()).Apply(inWorld.ToUnity());
            }
            else ReleaseAmbient();

            if (settings.reflections && store.Panoramas != null)
            {
                reflections ??= new ReflectionDriver(blocksForFirstBake);
                reflections.Baker.Update(
                    store.Panoramas, store.PanoramaVersion, plan, rules, spaceToWorld.Rotation.ToCore(), nowS);
                reflections.ApplyLatest();
            }
            else ReleaseReflections();
        }

        public void Dispose()
        {
            AcquireKey(false, null);
            foreach (LightDriver light in lights) light?.Dispose();
            ReleaseAmbient();
            ReleaseReflections();
            ShaderGlobals.PublishDefaults();
        }

        void AcquireKey(bool isEnabled, Light keyLight)
        {
            if (lights[0] != null && (!isEnabled || keyLight != assignedKey || lights[0].Light == null))
            {
                keyShadow.Dispose();
                lights[0].Dispose();
                (keyShadow, lights[0]) = (null, null);
                if (IsForActiveScene) RenderSettings.sun = originalSun;
            }
            if (!isEnabled || lights[0] != null) return;
            assignedKey = keyLight;
            lights[0] = new LightDriver(keyLight != null ? keyLight : FindSun(), LightShadows.Soft);
            keyShadow = new KeyShadowDriver(lights[0].Light);
            // URP casts main-light shadows from RenderSettings.sun, or else from the currently brightest light.
            if (lights[0].Light.type == LightType.Directional) RenderSettings.sun = lights[0].Light;
        }

        Light FindSun() => originalSun != null ? originalSun
            : Array.Find(SceneObjects.FindAll<Light>(), light => light.type == LightType.Directional && light.enabled);

        void ReleaseAmbient()
        {
            if (IsForActiveScene) ambient?.Restore();
            ambient = null;
        }

        void ReleaseReflections()
        {
            reflections?.Release(IsForActiveScene);
            reflections = null;
        }
    }
}
