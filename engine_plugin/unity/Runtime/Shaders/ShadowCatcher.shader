// Renders only the key light's shadows, as dark and as soft as real ones would be.
Shader "roomlight/Shadow Catcher"
{
    SubShader
    {
        PackageRequirements { "com.unity.render-pipelines.universal" }
        // The end of the opaque queue: after other objects, but still receiving shadows.
        Tags { "RenderPipeline" = "UniversalPipeline" "Queue" = "AlphaTest+49" "ForceNoShadowCasting" = "True" }
        Pass
        {
            Tags { "LightMode" = "UniversalForwardOnly" }
            Blend One OneMinusSrcAlpha
            ZWrite Off

            HLSLPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment Fragment
            #pragma multi_compile_instancing
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
            #pragma multi_compile_fragment _ _SHADOWS_SOFT _SHADOWS_SOFT_LOW _SHADOWS_SOFT_MEDIUM _SHADOWS_SOFT_HIGH
            // Sample the shadow map: this surface is absent from the depth that screen-space shadows use.
            #define _SURFACE_TYPE_TRANSPARENT 1
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
            #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
            #include "Logic.hlsl"
            #include "UniversalShadows.hlsl"
            #include "SoftShadow.hlsl"

            float4 _RoomlightLamps[5];
            float4 _RoomlightKeyShadow;

            struct Attributes
            {
                float4 vertex : POSITION;
                float3 normal : NORMAL;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct Varyings
            {
                float4 pos : SV_POSITION;
                float3 world : TEXCOORD0;
                float3 normal : TEXCOORD1;
                UNITY_VERTEX_INPUT_INSTANCE_ID
                UNITY_VERTEX_OUTPUT_STEREO
            };

            Varyings Vertex(Attributes v)
            {
                Varyings o = (Varyings)0;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_TRANSFER_INSTANCE_ID(v, o);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                o.world = TransformObjectToWorld(v.vertex.xyz);
                o.pos = TransformWorldToHClip(o.world);
                o.normal = TransformObjectToWorldNormal(v.normal);
                return o;
            }

            float4 Fragment(Varyings i) : SV_Target
            {
                UNITY_SETUP_INSTANCE_ID(i);
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i);
                float3 normal = normalize(i.normal);
                float4x4 toMap = GetWorldToShadowMap(i.world);
                float3 coord = mul(toMap, float4(i.world, 1)).xyz;
                float lit = 1;
            #ifdef MAIN_LIGHT_CALCULATE_SHADOWS
                [branch] if (_RoomlightKeyShadow.x < ROOMLIGHT_MIN_TAN_RADIUS || coord.z <= 0 || coord.z >= 1)
                    lit = MainLightRealtimeShadow(float4(coord, 0));
                else
                    lit = GetKeyVisibility(coord, (float3x3)toMap, _RoomlightLamps[0].xyz, _RoomlightKeyShadow.x,
                        _RoomlightKeyShadow.y, GetPixelNoise(i.pos.xy));
                lit = lerp(lit, 1, GetMainLightShadowFade(i.world));
            #endif
                return float4(0, 0, 0, ShadowAlpha(_RoomlightLamps, SampleSH(normal), normal, lit));
            }
            ENDHLSL
        }
    }
    SubShader
    {
        Tags { "Queue" = "AlphaTest+49" "ForceNoShadowCasting" = "True" }
        Pass
        {
            Tags { "LightMode" = "ForwardBase" }
            Blend One OneMinusSrcAlpha
            ZWrite Off

            CGPROGRAM
            #pragma target 3.5
            #pragma vertex Vertex
            #pragma fragment Fragment
            #pragma multi_compile_fwdbase nolightmap nodirlightmap nodynlightmap novertexlight
            #pragma multi_compile_instancing
            #include "UnityCG.cginc"
            #include "AutoLight.cginc"
            #include "Logic.hlsl"
            #include "BuiltInShadows.hlsl"
            #include "SoftShadow.hlsl"

            float4 _RoomlightLamps[5];
            float4 _RoomlightKeyShadow;

            struct Varyings
            {
                float4 pos : SV_POSITION;
                float3 normal : TEXCOORD0;
                SHADOW_COORDS(1)
                float3 world : TEXCOORD2;
                UNITY_VERTEX_INPUT_INSTANCE_ID
                UNITY_VERTEX_OUTPUT_STEREO
            };

            Varyings Vertex(appdata_base v)
            {
                Varyings o = (Varyings)0;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_TRANSFER_INSTANCE_ID(v, o);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                o.pos = UnityObjectToClipPos(v.vertex);
                o.normal = UnityObjectToWorldNormal(v.normal);
                o.world = mul(unity_ObjectToWorld, v.vertex).xyz;
                TRANSFER_SHADOW(o)
                return o;
            }

            float4 Fragment(Varyings i) : SV_Target
            {
                UNITY_SETUP_INSTANCE_ID(i);
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i);
                float3 normal = normalize(i.normal);
                float lit = SHADOW_ATTENUATION(i);
            #ifdef SHADOWS_SCREEN
                [branch] if (_RoomlightKeyShadow.x >= ROOMLIGHT_MIN_TAN_RADIUS)
                {
                    float4x4 toMap = GetWorldToShadowMap(i.world, _RoomlightKeyShadow.z > 0);
                    lit = GetKeyVisibility(mul(toMap, float4(i.world, 1)).xyz, (float3x3)toMap, _RoomlightLamps[0].xyz,
                        _RoomlightKeyShadow.x, _RoomlightKeyShadow.y, GetPixelNoise(i.pos.xy));
                    float viewDepth = -mul(UNITY_MATRIX_V, float4(i.world, 1)).z;
                    lit = lerp(lit, 1, UnityComputeShadowFade(UnityComputeShadowFadeDistance(i.world, viewDepth)));
                }
            #endif
                return float4(0, 0, 0, ShadowAlpha(_RoomlightLamps, ShadeSH9(float4(normal, 1)), normal, lit));
            }
            ENDCG
        }
        // Built-in's screen-space shadows fall only on what this pass puts into the depth texture.
        UsePass "Legacy Shaders/VertexLit/SHADOWCASTER"
    }
}
