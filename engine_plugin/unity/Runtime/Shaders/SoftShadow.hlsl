// The key light's shadow, as soft as the lamp is wide. Unity's own filter has a fixed width.
// Before including this, define `float SampleKeyShadowMap(float3 coord)`: one depth comparison, 1 where lit.
#ifndef ROOMLIGHT_SOFT_SHADOW
#define ROOMLIGHT_SOFT_SHADOW

// Below an angular diameter of 5 degrees, Unity's own filter is as wide as the penumbra of a small object.
#define ROOMLIGHT_MIN_TAN_RADIUS 0.044

#ifdef SHADER_API_MOBILE
#define ROOMLIGHT_RAY_COUNT 8
#else
#define ROOMLIGHT_RAY_COUNT 48
#endif

// Interleaved gradient noise, which gives neighbouring pixels different rays.
float GetPixelNoise(float2 pixel)
{
    return frac(52.9829189 * frac(dot(pixel, float2(0.06711056, 0.00583715))));
}

// Whether the occluder at `coord` lies between two heights along `up`.
float GetSlabOcclusion(float3 coord, float3 up, float bottom, float top)
{
    float occlusion = 1 - SampleKeyShadowMap(coord + up * bottom);
    [branch] if (occlusion > 0) occlusion -= 1 - SampleKeyShadowMap(coord + up * top);
    return occlusion;
}

// The visible fraction of the lamp's disc. Each ray to the disc is tested against three slabs of occluder height, so
// the penumbra widens with the occluder's distance. It uses only depth comparisons, which every graphics API has.
// `toMap` takes directions from the world to the shadow map, and `tanRadius` is of the lamp's angular radius.
float GetKeyVisibility(float3 coord, float3x3 toMap, float3 toKey, float tanRadius, float unitsPerMetre, float noise)
{
    const float goldenAngle = 2.39996323, firstSlabM = 0.05, slabRatio = 3, sampleHeight = 0.5;
    const float slabStep = 0.4325; // Uncorrelated with the golden angle, for both ray counts.
    float3 side = normalize(cross(toKey, abs(toKey.y) < 0.9 ? float3(0, 1, 0) : float3(1, 0, 0)));
    float3 up = mul(toMap, toKey) * unitsPerMetre;
    float3 right = mul(toMap, side) * (unitsPerMetre * tanRadius * sampleHeight);
    float3 forward = mul(toMap, cross(toKey, side)) * (unitsPerMetre * tanRadius * sampleHeight);
    float jitter = frac(7 * noise), occlusion = 0;
    [loop] for (int i = 0; i < ROOMLIGHT_RAY_COUNT; i++)
    {
        float angle = goldenAngle * i + 6.2831853 * noise;
        float3 slope = sqrt((i + jitter) / ROOMLIGHT_RAY_COUNT) * (cos(angle) * right + sin(angle) * forward);
        // Each ray has its own slab boundaries, so that a rising occluder's shadow softens continuously.
        float low = firstSlabM * pow(slabRatio, frac(slabStep * i + jitter)), high = slabRatio * low;
        occlusion += saturate(GetSlabOcclusion(coord + slope * low, up, 0, low)
            + GetSlabOcclusion(coord + slope * high, up, low, high)
            + 1 - SampleKeyShadowMap(coord + slope * (slabRatio * high) + up * high));
    }
    return 1 - occlusion / ROOMLIGHT_RAY_COUNT;
}

#endif
