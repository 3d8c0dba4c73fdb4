using UnityEngine;

namespace Roomlight
{
    /// <summary>Objects that the package creates at run time, which must never be saved into a scene.</summary>
    static class TransientObjects
    {
        public static T MarkTransient<T>(T instance) where T : Object
        {
            instance.hideFlags = HideFlags.HideAndDontSave;
            return instance;
        }

        public static void Destroy(Object instance)
        {
            if (instance == null) return;
            if (Application.isPlaying) Object.Destroy(instance);
            else Object.DestroyImmediate(instance);
        }
    }
}
