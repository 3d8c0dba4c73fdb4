using System.Collections.Generic;
using UnityEngine;

namespace Roomlight
{
    /// <summary>Project and scene settings that would hide or distort the room's lighting.</summary>
    static class SetupWarnings
    {
        public static IEnumerable<string> ListWarnings(RoomLight room)
        {
            if (QualitySettings.activeColorSpace != ColorSpace.Linear)
                yield return "The light is linear. Set Player Settings > Color Space to Linear.";
            if (room.settings.ambient && LightmapSettings.lightmaps.Length > 0)
                yield return "Lightmapped renderers ignore the room's ambient light. Clear the baked data.";
            if (room.keyLight != null && room.keyLight.bakingOutput.isBaked)
                yield return "The key light is baked, so it cannot follow the room. Set its Mode to Realtime.";
            int handsLayer = room.gameObject.layer;
            if (room.settings.hands != HandsMode.Off && Camera.main != null
                && (Camera.main.cullingMask >> handsLayer & 1) == 0)
                yield return $"Hands are drawn on this object's layer {handsLayer}, which is not in the main camera's "
                    + "Culling Mask. Change either one.";
            if (room.trackingSpace == null && Camera.main == null)
                yield return "No camera is tagged MainCamera, so the XR Origin cannot be found. Set Tracking Space.";
        }
    }
}
