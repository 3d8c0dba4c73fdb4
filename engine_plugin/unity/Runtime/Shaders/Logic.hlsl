// The shaders' arithmetic, free of Unity's headers so that it can be compiled and run without them.
#ifndef ROOMLIGHT_LOGIC
#define ROOMLIGHT_LOGIC

// Premultiplied. `patchEye` is 0 for both eyes, 1 for the left and 2 for the right.
float4 HandColor(float3 color, float alpha, float opacity, float patchEye, float eyeIndex)
{
    float coverage = (patchEye == 0 || patchEye == eyeIndex + 1) ? alpha * opacity : 0;
    return float4(color * coverage, coverage);
}

// The matte graph's coefficients refine the band along the outline by each pixel's colour.
float RefineHandAlpha(float logit, float4 coefficients, float3 srgb)
{
    return saturate(0.5 + 0.4 * (logit * logit < 9 ? logit + dot(coefficients, float4(srgb, 1)) : logit));
}

float Irradiance(float4 lamp, float3 normal)
{
    return lamp.w * max(dot(lamp.xyz, normal), 0);
}

// The fraction of a real surface's irradiance that a virtual shadow removes. Each lamp is a direction and a luminance;
// only the first casts shadows, and `lit` is its shadow attenuation.
float ShadowAlpha(float4 lamps[5], float3 ambient, float3 normal, float lit)
{
    float key = Irradiance(lamps[0], normal);
    float rest = Irradiance(lamps[1], normal) + Irradiance(lamps[2], normal);
    rest += Irradiance(lamps[3], normal) + Irradiance(lamps[4], normal);
    rest += max(dot(ambient, float3(0.2126, 0.7152, 0.0722)), 0);
    return (1 - lit) * key / max(key + rest, 1e-6);
}

#endif
