// The room's light for custom shaders, in any pipeline. Directions are in world space, and colours are linear.
// #include "Packages/org.roomlight.unity/Runtime/Shaders/Roomlight.hlsl"
#ifndef ROOMLIGHT_INCLUDED
#define ROOMLIGHT_INCLUDED

float3 _RoomlightKeyDirection; // A unit vector towards the key light.
float3 _RoomlightKeyColor; // The radiance of a white diffuse surface that faces the key light.
float3 _RoomlightAmbientColor; // The mean radiance of everything but the key light.
float4 _RoomlightHarmonics[9]; // Everything but the key light, as the terms of RoomlightGetAmbient.
float _RoomlightRoomLevel; // The room's brightness relative to when it was first seen.

// The radiance of a white diffuse surface with the unit normal `n`, in the key light's shadow.
float3 RoomlightGetAmbient(float3 n)
{
    float4 sum = _RoomlightHarmonics[0] + _RoomlightHarmonics[1] * n.y + _RoomlightHarmonics[2] * n.z
        + _RoomlightHarmonics[3] * n.x + _RoomlightHarmonics[4] * (n.x * n.y) + _RoomlightHarmonics[5] * (n.y * n.z)
        + _RoomlightHarmonics[6] * (3 * n.z * n.z - 1) + _RoomlightHarmonics[7] * (n.x * n.z)
        + _RoomlightHarmonics[8] * (n.x * n.x - n.y * n.y);
    return max(sum.rgb, 0);
}

// The same surface, with the key light.
float3 RoomlightGetDiffuse(float3 n)
{
    return RoomlightGetAmbient(n) + _RoomlightKeyColor * max(dot(n, _RoomlightKeyDirection), 0);
}

// The mean over all normals, for particles and sprites.
float3 RoomlightGetTint()
{
    return _RoomlightAmbientColor + _RoomlightKeyColor / 4;
}

#endif
