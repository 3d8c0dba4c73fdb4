using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    /// <summary>Overrides the active scene's ambient probe, until it is restored.</summary>
    sealed class AmbientDriver
    {
        readonly PropertyOverride<AmbientMode> mode =
            new(() => RenderSettings.ambientMode, value => RenderSettings.ambientMode = value);
        readonly PropertyOverride<float> intensity =
            new(() => RenderSettings.ambientIntensity, value => RenderSettings.ambientIntensity = value);
        readonly PropertyOverride<LightProbes> bakedProbes =
            new(() => LightmapSettings.lightProbes, value => LightmapSettings.lightProbes = value);
        readonly SphericalHarmonicsL2 originalProbe;

        public AmbientDriver()
        {
            intensity.Apply(1); // The probe's getter includes the intensity.
            originalProbe = RenderSettings.ambientProbe;
        }

        public void Apply(SphericalHarmonicsL2 probe)
        {
            mode.Apply(AmbientMode.Custom); // In the other modes Unity may overwrite the probe.
            intensity.Apply(1);
            bakedProbes.Apply(null); // Renderers use the ambient probe only where there are no baked ones.
            RenderSettings.ambientProbe = probe;
        }

        public void Restore()
        {
            mode.Restore();
            RenderSettings.ambientProbe = originalProbe;
            intensity.Restore();
            bakedProbes.Restore();
        }
    }
}
