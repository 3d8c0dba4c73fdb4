// Mostly signatures: of the editor's code, only the build steps, the importer and the warnings are run.
#pragma warning disable CS0067
using System;
using System.Collections.Generic;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

public class OVRProjectConfig
{
    public enum FeatureSupport { None, Supported, Required }
    public static OVRProjectConfig CachedProjectConfig { get; } = new OVRProjectConfig();
    public FeatureSupport insightPassthroughSupport { get; set; }
}

namespace UnityEngine
{
    public static class GUILayout { public static bool Button(string text) => false; }
    public static class GUIUtility { public static void ExitGUI() { } }
}

namespace UnityEditor
{
    public enum MessageType { Info = 1, Warning }
    [Flags] public enum BuildOptions { None, Development }
    public enum PlayModeStateChange { }
    public sealed class CustomEditor : Attribute { public CustomEditor(Type inspectedType) { } }
    public sealed class InitializeOnLoadAttribute : Attribute { }

    public class Editor
    {
        public Object target { get; set; }
        public virtual bool RequiresConstantRepaint() => false;
        public virtual void OnInspectorGUI() { }
        public bool DrawDefaultInspector() => false;
    }

    public static class EditorGUILayout
    {
        public static void HelpBox(string message, MessageType type) => UnityEngine.StandInState.Log.Add(message);
    }

    public static class Undo { public static void RecordObject(Object objectToUndo, string name) { } }
    public static class PrefabUtility { public static void RecordPrefabInstancePropertyModifications(
        Object targetObject) { } }

    public static class AssetDatabase
    {
        public static readonly List<string> Folders = new List<string>();
        public static void ImportAsset(string path) { }
        public static bool IsValidFolder(string path) => Folders.Contains(path);
    }

    public enum BuildTarget { Android = 13, StandaloneWindows64 = 19, StandaloneLinux64 = 24 }
    public class AssetImporter { }

    public class AssetPostprocessor
    {
        public string assetPath { get; set; }
        public AssetImporter assetImporter { get; set; }
    }

    public sealed class PluginImporter : AssetImporter
    {
        public readonly Dictionary<string, object> Settings = new Dictionary<string, object>();
        public void SetCompatibleWithAnyPlatform(bool enable) => Settings["Any"] = enable;
        public void SetCompatibleWithEditor(bool enable) => Settings["Editor"] = enable;
        public void SetCompatibleWithPlatform(BuildTarget platform, bool enable) => Settings[$"{platform}"] = enable;
        public void SetPlatformData(BuildTarget platform, string key, string value) =>
            Settings[$"{platform}.{key}"] = value;
        public void SetEditorData(string key, string value) => Settings[$"Editor.{key}"] = value;
    }

    public static class SceneView { public static void RepaintAll() { } }

    public static class EditorUtility
    {
        public static string SaveFilePanelInProject(
            string title, string defaultName, string extension, string message) => "";
    }

    public static class EditorApplication
    {
        public delegate void CallbackFunction();
        public static CallbackFunction update;
        public static event Action<PlayModeStateChange> playModeStateChanged;
    }

    public static class AssemblyReloadEvents
    {
        public delegate void AssemblyReloadCallback();
        public static event AssemblyReloadCallback beforeAssemblyReload;
    }
}

namespace UnityEditor.SceneManagement
{
    public static class EditorSceneManager
    {
        public delegate void SceneSavingCallback(Scene scene, string path);
        public delegate void SceneClosingCallback(Scene scene, bool removingScene);
        public static event SceneSavingCallback sceneSaving;
        public static event SceneClosingCallback sceneClosing;
    }
}

namespace UnityEditor.Android
{
    public interface IPostGenerateGradleAndroidProject
    {
        int callbackOrder { get; }
        void OnPostGenerateGradleAndroidProject(string path);
    }
}

namespace UnityEditor.Build.Reporting
{
    public struct BuildSummary { public BuildOptions options { get; set; } }
    public sealed class BuildReport { public BuildSummary summary { get; set; } }
}

namespace UnityEditor.Build
{
    public class BuildFailedException : Exception { public BuildFailedException(string message) : base(message) { } }

    public interface IPreprocessBuildWithReport
    {
        int callbackOrder { get; }
        void OnPreprocessBuild(Reporting.BuildReport report);
    }
}
