using UnityEditor;
using UnityEditor.SceneManagement;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Previews the live lighting in the Scene view. It stops before the modified lights could be saved into the scene.
    /// </summary>
    [InitializeOnLoad]
    static class Preview
    {
        static RoomLight room;

        static Preview()
        {
            ShaderGlobals.PublishDefaults();
            EditorApplication.update += Step;
            EditorApplication.playModeStateChanged += _ => Stop();
            EditorSceneManager.sceneSaving += (_, __) => Stop();
            EditorSceneManager.sceneClosing += (_, __) => Stop();
            AssemblyReloadEvents.beforeAssemblyReload += Stop;
        }

        // Avoids Unity's ==, which treats a destroyed component as null while its threads still run.
        public static bool IsOn => room is object;

        public static void Toggle(RoomLight target)
        {
            if (IsOn) Stop();
            else (room = target).OnEnable();
        }

        static void Step()
        {
            if (room == null || !room.isActiveAndEnabled) Stop();
            else
            {
                room.Step(Clock.Now, drawHands: false);
                SceneView.RepaintAll();
            }
        }

        static void Stop()
        {
            room?.OnDisable();
            room = null;
        }
    }
}
