using System.IO;
using UnityEditor;
using UnityEngine;

namespace Roomlight
{
    [CustomEditor(typeof(RoomLight))]
    sealed class RoomLightEditor : Editor
    {
        public override bool RequiresConstantRepaint() => RoomLight.Active == target;

        public override void OnInspectorGUI()
        {
            var room = (RoomLight)target;
            foreach (string warning in SetupWarnings.ListWarnings(room))
                EditorGUILayout.HelpBox(warning, MessageType.Warning);
            if (room.mode != EstimatorMode.Sidecar && GetMissingInGamePart() is string missingPart)
                EditorGUILayout.HelpBox($"To estimate the light in the game, {missingPart}", MessageType.Warning);
            if (Release.IsOffline)
                EditorGUILayout.HelpBox(
                    $"{Release.OfflineSymbol} is defined: no network, no camera.", MessageType.Info);
            else if (RoomLight.Active == room)
                EditorGUILayout.HelpBox(
                    room.Problem ?? (room.IsConnected ? "Connected."
                        : room.IsRunningInGame ? "Running in the game." : "Not connected."), MessageType.Info);
            DrawDefaultInspector();

            if (GUILayout.Button("Use the Quest preset"))
            {
                Undo.RecordObject(room, "Use the Quest preset");
                room.settings.UseQuestPreset();
                PrefabUtility.RecordPrefabInstancePropertyModifications(room);
            }
            if (!Application.isPlaying
                && GUILayout.Button(Preview.IsOn ? "Stop the preview" : "Preview the live light"))
                Preview.Toggle(room);
            if (room.Lighting != null && GUILayout.Button("Save this lighting...")) Save(room.SaveLighting());
        }

        static string GetMissingInGamePart()
        {
            if (!AssetDatabase.IsValidFolder(NativePluginImporter.PluginDirectory.TrimEnd('/')))
                return "run `roomlight install unity`, which adds the graphs, the native library and ONNX Runtime.";
            return UnityEngine.Object.FindAnyObjectByType<FramePusher>() == null
                ? "add a camera, such as roomlight > Passthrough Pusher, or call PushFrame." : null;
        }

        static void Save(byte[] lighting)
        {
            string path =
                EditorUtility.SaveFilePanelInProject("Save lighting", "Room", "bytes", "Assign it to Saved Lighting.");
            if (path.Length > 0)
            {
                File.WriteAllBytes(path, lighting);
                AssetDatabase.ImportAsset(path);
            }
            GUIUtility.ExitGUI(); // The modal dialog invalidated this layout pass.
        }
    }
}
