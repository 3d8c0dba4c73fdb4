using UnityEngine;

namespace Roomlight
{
    static class SceneObjects
    {
        /// <summary>The active objects of one type in all loaded scenes. It allocates.</summary>
        public static T[] FindAll<T>() where T : Object =>
#if UNITY_6000_4_OR_NEWER
            Object.FindObjectsByType<T>();
#else
            Object.FindObjectsByType<T>(FindObjectsSortMode.None);
#endif
    }
}
