// URP's main light shadow map. Include after URP's Lighting.hlsl.
#ifndef ROOMLIGHT_UNIVERSAL_SHADOWS
#define ROOMLIGHT_UNIVERSAL_SHADOWS

float4x4 GetWorldToShadowMap(float3 world)
{
#if defined(_MAIN_LIGHT_SHADOWS_CASCADE)
    return _MainLightWorldToShadow[(int)ComputeCascadeIndex(world)];
#elif defined(_MAIN_LIGHT_SHADOWS_SCREEN)
    // With screen-space shadows URP clears its cascade keyword. With one cascade it leaves the split spheres unset,
    // and zeroes the unused matrices.
    bool hasCascades = _MainLightWorldToShadow[1][3][3] != 0;
    return _MainLightWorldToShadow[hasCascades ? (int)ComputeCascadeIndex(world) : 0];
#else
    return _MainLightWorldToShadow[0];
#endif
}

// The package's own sampler, since URP renamed its one between versions.
SAMPLER_CMP(sampler_RoomlightLinearClampCompare);

float SampleKeyShadowMap(float3 coord)
{
    return SAMPLE_TEXTURE2D_SHADOW(_MainLightShadowmapTexture, sampler_RoomlightLinearClampCompare, coord);
}

#endif
