using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    /// <summary>
    /// Gives the room's cubemap to each baked or real-time Reflection Probe, which would otherwise hide it behind a
    /// capture of the skybox. A probe of type Custom keeps its own cubemap.
    /// </summary>
    sealed class ReflectionProbeOverrides : IDisposable
    {
        readonly List<(ReflectionProbe probe, ReflectionProbeMode mode, Texture texture)> originals = new();
        bool hasNewProbes = true;

        public ReflectionProbeOverrides() => ReflectionProbe.reflectionProbeChanged += OnProbeChanged;

        public void Apply(Cubemap cubemap)
        {
            if (!hasNewProbes) return;
            hasNewProbes = false;
            originals.RemoveAll(original => original.probe == null);
            foreach (ReflectionProbe probe in SceneObjects.FindAll<ReflectionProbe>())
            {
                if (probe.mode == ReflectionProbeMode.Custom) continue;
                originals.Add((probe, probe.mode, probe.customBakedTexture));
                (probe.mode, probe.customBakedTexture) = (ReflectionProbeMode.Custom, cubemap);
            }
        }

        public void Dispose()
        {
            ReflectionProbe.reflectionProbeChanged -= OnProbeChanged;
            foreach (var (probe, mode, texture) in originals)
                if (probe != null) (probe.mode, probe.customBakedTexture) = (mode, texture);
        }

        void OnProbeChanged(ReflectionProbe probe, ReflectionProbe.ReflectionProbeEvent change) =>
            hasNewProbes |= change == ReflectionProbe.ReflectionProbeEvent.ReflectionProbeAdded;
    }
}
