// Unlit, so one pass serves Built-in and URP.
Shader "Hidden/roomlight/Hands"
{
    Properties
    {
        // One draws the camera's pixels. Zero leaves transparent black, through which passthrough shows.
        _SourceBlend ("Source blend", Float) = 1
    }
    SubShader
    {
        // The first transparent queue, with depth writes: other transparent surfaces are hidden behind the hands and
        // visible in front of them.
        Tags { "Queue" = "Transparent-499" "RenderType" = "Transparent" "DisableBatching" = "True" }
        Pass
        {
            Blend [_SourceBlend] OneMinusSrcAlpha
            ZWrite On
            Cull Off

            CGPROGRAM
            #pragma vertex Vertex
            #pragma fragment Fragment
            #pragma multi_compile_instancing
            #include "UnityCG.cginc"
            #include "../Logic.hlsl"

            sampler2D _Alpha;
            sampler2D _ColorTexture;
            sampler2D _Coefficients;
            float _HasLogits;
            float4 _Window;
            float4 _Tangents;
            float _Eye;
            float _Opacity;

            struct Attributes
            {
                float4 vertex : POSITION;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct Varyings
            {
                float4 pos : SV_POSITION;
                float3 cameraPosition : TEXCOORD0;
                UNITY_VERTEX_OUTPUT_STEREO
            };

            Varyings Vertex(Attributes v)
            {
                Varyings o = (Varyings)0;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                o.pos = UnityObjectToClipPos(v.vertex);
                o.cameraPosition = v.vertex.xyz;
                return o;
            }

            float4 Fragment(Varyings i) : SV_Target
            {
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i);
                float2 uv = (i.cameraPosition.xy / i.cameraPosition.z - _Tangents.zw) / _Tangents.xy;
                float2 imageUv = uv * _Window.xy + _Window.zw;
                // The graph's maps span the full image, top row first.
                float2 alphaUv = _HasLogits > 0 ? float2(imageUv.x, 1 - imageUv.y) : uv;
                float3 color = tex2D(_ColorTexture, imageUv).rgb;
                #ifdef UNITY_COLORSPACE_GAMMA
                float3 srgb = color;
                #else
                float3 srgb = LinearToGammaSpace(color);
                #endif
                float alpha = tex2D(_Alpha, alphaUv).r;
                float refinedAlpha = RefineHandAlpha(alpha, tex2D(_Coefficients, alphaUv), srgb);
                float4 result =
                    HandColor(color, _HasLogits > 0 ? refinedAlpha : alpha, _Opacity, _Eye, unity_StereoEyeIndex);
                clip(result.a - 0.1); // Fainter pixels would write depth and show nothing.
                return result;
            }
            ENDCG
        }
    }
}
