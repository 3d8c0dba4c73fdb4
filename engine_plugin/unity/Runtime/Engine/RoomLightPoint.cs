using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Lights the renderers under it with the lighting at this position, instead of the global lighting.
    /// </summary>
    [AddComponentMenu("roomlight/Room Light Point"), DisallowMultipleComponent]
    public sealed class RoomLightPoint : MonoBehaviour
    {
        internal static readonly List<RoomLightPoint> All = new List<RoomLightPoint>();
        static int createdCount;

        [Tooltip("Optional: shows this place's key light. Give it and the scene's key light separate layers.")]
        public Light keyLight;

        readonly LightPlan plan = new LightPlan();
        readonly LightInterpolator interpolator = new LightInterpolator();
        readonly Ambient inWorld = new Ambient();
        readonly SphericalHarmonicsL2[] probe = new SphericalHarmonicsL2[1];
        MaterialPropertyBlock properties;
        [NonSerialized] Renderer[] renderers; // A script reload would turn null into an empty array.
        LightProbeUsage[] originalUsages;
        LightDriver key;

        /// <summary>
        /// Its name in <see cref="Wire.Lighting.Points"/>. It is generated, as object names are not unique.
        /// </summary>
        public string Name { get; private set; }

        void OnEnable()
        {
            Name = $"unity {++createdCount}";
            All.Add(this);
            if (All.Count > Outbox.MaxPointCount)
                Debug.LogWarning(
                    $"roomlight: Points after the first {Outbox.MaxPointCount} get the global lighting.", this);
        }

        void OnDisable()
        {
            All.Remove(this);
            Restore();
        }

        internal void Apply(LightingStore store, in LightRules rules, in SpaceTransform spaceToWorld, float elapsedS)
        {
            // Until the estimator returns this point, the global lighting applies.
            plan.Compute(store.Lighting, rules, store.FindPoint(Name));
            interpolator.Update(plan, rules.GetSmoothingWeight(elapsedS));
            inWorld.SetRotated(interpolator.Ambient, spaceToWorld.Rotation.ToCore());
            probe[0] = inWorld.ToUnity();
            if (renderers == null)
            {
                (renderers, properties) = (GetComponentsInChildren<Renderer>(true), new MaterialPropertyBlock());
                originalUsages = Array.ConvertAll(renderers, child => child.lightProbeUsage);
            }
            foreach (Renderer child in renderers)
            {
                if (child == null) continue;
                child.GetPropertyBlock(properties);
                properties.CopySHCoefficientArraysFrom(probe);
                child.SetPropertyBlock(properties);
                child.lightProbeUsage = LightProbeUsage.CustomProvided;
            }
            if (keyLight != null) (key ??= new LightDriver(keyLight)).Apply(interpolator.Lamps[0], spaceToWorld);
        }

        internal void Restore()
        {
            for (int i = 0; renderers != null && i < renderers.Length; i++)
                if (renderers[i] != null) renderers[i].lightProbeUsage = originalUsages[i];
            key?.Dispose();
            (renderers, key) = (null, null);
        }
    }
}
