// The Built-in pipeline's shadow map of the key light, which KeyShadowDriver binds. Include after AutoLight.cginc.
#ifndef ROOMLIGHT_BUILT_IN_SHADOWS
#define ROOMLIGHT_BUILT_IN_SHADOWS

UNITY_DECLARE_SHADOWMAP(_RoomlightKeyShadowMap);

float4x4 GetWorldToShadowMap(float3 world, bool hasCascades)
{
    int cascadeIndex = 0;
#ifndef UNITY_NO_SCREENSPACE_SHADOWS // Without them there is one cascade.
    float3 a = world - unity_ShadowSplitSpheres[0].xyz, b = world - unity_ShadowSplitSpheres[1].xyz;
    float3 c = world - unity_ShadowSplitSpheres[2].xyz;
    float4 limits = unity_ShadowSplitSqRadii;
    if (hasCascades) cascadeIndex = dot(a, a) < limits.x ? 0 : dot(b, b) < limits.y ? 1 : dot(c, c) < limits.z ? 2 : 3;
#endif
    return unity_WorldToShadow[cascadeIndex];
}

float SampleKeyShadowMap(float3 coord)
{
    return UNITY_SAMPLE_SHADOW(_RoomlightKeyShadowMap, coord);
}

#endif
