using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Overrides the active scene's default reflection and its probes, once a cubemap is baked.</summary>
    sealed class ReflectionDriver
    {
        public readonly ReflectionBaker Baker;

        readonly PropertyOverride<DefaultReflectionMode> mode =
            new(() => RenderSettings.defaultReflectionMode, value => RenderSettings.defaultReflectionMode = value);
        readonly PropertyOverride<Texture> texture =
            new(() => RenderSettings.customReflectionTexture, value => RenderSettings.customReflectionTexture = value);
        readonly PropertyOverride<float> intensity =
            new(() => RenderSettings.reflectionIntensity, value => RenderSettings.reflectionIntensity = value);
        readonly ReflectionProbeOverrides probes = new ReflectionProbeOverrides();
        readonly Cubemap cubemap =
            TransientObjects.MarkTransient(new Cubemap(CubeFaces.Size, TextureFormat.RGBAHalf, true));
        bool isBaked;

        public ReflectionDriver(bool blocksForFirstBake) => Baker = new ReflectionBaker(blocksForFirstBake);

        public void ApplyLatest()
        {
            if (Baker.Baked.TryTake()) Upload(Baker.Baked.ReadBuffer);
            if (!isBaked) return;
            mode.Apply(DefaultReflectionMode.Custom);
            texture.Apply(cubemap);
            intensity.Apply(1);
            probes.Apply(cubemap);
        }

        public void Release(bool restoresRenderSettings)
        {
            Baker.Dispose();
            probes.Dispose();
            if (restoresRenderSettings)
            {
                mode.Restore();
                texture.Restore();
                intensity.Restore();
            }
            TransientObjects.Destroy(cubemap);
        }

        void Upload(CubeFaces faces)
        {
            for (int mip = 0; mip < CubeFaces.MipCount; mip++)
                for (int face = 0; face < 6; face++)
                    cubemap.SetPixelData(faces.Halves, mip, (CubemapFace)face, CubeFaces.GetOffset(mip, face));
            cubemap.filterMode = FilterMode.Trilinear;
            cubemap.Apply(false);
            isBaked = true;
        }
    }
}
