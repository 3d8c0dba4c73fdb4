// Stands in for every header of Unity's that the shaders include.
#ifndef UNITY_STAND_IN
#define UNITY_STAND_IN
#define UNITY_VERTEX_INPUT_INSTANCE_ID uint instanceID : SV_InstanceID;
#define UNITY_VERTEX_OUTPUT_STEREO uint stereoEye : BLENDINDICES0;
#define UNITY_SETUP_INSTANCE_ID(v) unity_StereoEyeIndex = v.instanceID & 1
#define UNITY_TRANSFER_INSTANCE_ID(v, o) o.instanceID = v.instanceID
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o) o.stereoEye = unity_StereoEyeIndex
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i) unity_StereoEyeIndex = i.stereoEye
#define SHADOW_COORDS(n) float4 _ShadowCoord : TEXCOORD1;
#define TRANSFER_SHADOW(o) o._ShadowCoord = o.pos + v.vertex;
#define SHADOW_ATTENUATION(i) i._ShadowCoord.x
#define UNITY_DECLARE_SHADOWMAP(name) Texture2D name; SamplerComparisonState sampler##name
#define UNITY_SAMPLE_SHADOW(name, coord) name.SampleCmpLevelZero(sampler##name, (coord).xy, (coord).z)
#define SAMPLER_CMP(name) SamplerComparisonState name
#define SAMPLE_TEXTURE2D_SHADOW(name, samplerName, coord) name.SampleCmpLevelZero(samplerName, (coord).xy, (coord).z)
#define SHADOWS_SCREEN
#define MAIN_LIGHT_CALCULATE_SHADOWS

Texture2D _MainLightShadowmapTexture;
float4x4 unity_ObjectToWorld, UNITY_MATRIX_V;
static uint unity_StereoEyeIndex;
struct appdata_base
{
    float4 vertex : POSITION;
    float3 normal : NORMAL;
    float4 texcoord : TEXCOORD0;
    UNITY_VERTEX_INPUT_INSTANCE_ID
};

float4 UnityObjectToClipPos(float4 position) { return position; }
float3 UnityObjectToWorldNormal(float3 normal) { return normal; }
float UnityComputeShadowFadeDistance(float3 position, float z) { return z; }
float UnityComputeShadowFade(float fadeDistance) { return fadeDistance; }
float3 LinearToGammaSpace(float3 color) { return sqrt(color); }
float3 ShadeSH9(float4 normal) { return normal.xyz; }

float3 TransformObjectToWorld(float3 position) { return position; }
float3 TransformObjectToWorldNormal(float3 normal) { return normal; }
float4 TransformWorldToHClip(float3 position) { return float4(position, 1); }

// Each cascade covers 10 m along X. Its matrix writes its number, counted from 1, to the coordinate's x.
#ifndef CASCADE_COUNT
#define CASCADE_COUNT 4
#endif
#define USED(i) (i < CASCADE_COUNT ? 1 : 0)
#define CASCADE(i) float4x4(0, 0, 0, USED(i) * (i + 1), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, USED(i))
static const float4x4 _MainLightWorldToShadow[5] = { CASCADE(0), CASCADE(1), CASCADE(2), CASCADE(3), CASCADE(4) };
float ComputeCascadeIndex(float3 position) { return CASCADE_COUNT > 1 ? (int)(position.x / 10) : 4; }
#define unity_WorldToShadow _MainLightWorldToShadow
static const float4 unity_ShadowSplitSpheres[4] = { (float4)0, (float4)0, (float4)0, (float4)0 };
static const float4 unity_ShadowSplitSqRadii = float4(100, 400, 900, 1600);
float MainLightRealtimeShadow(float4 shadowCoord) { return shadowCoord.x; }
float GetMainLightShadowFade(float3 position) { return position.x; }
float3 SampleSH(float3 normal) { return normal; }
#endif
