using System;
using UnityEditor;
using UnityEditor.Android;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;

/// <summary>Calls the editor's classes as Unity does, by reflection.</summary>
static class EditorChecks
{
    public static void PreprocessBuild(BuildOptions options) =>
        Create<IPreprocessBuildWithReport>("Roomlight.ReleaseCheck, Roomlight.Editor")
            .OnPreprocessBuild(new BuildReport { summary = new BuildSummary { options = options } });

    public static void InspectPassthroughPusher(OVRProjectConfig.FeatureSupport passthroughSupport)
    {
        OVRProjectConfig.CachedProjectConfig.insightPassthroughSupport = passthroughSupport;
        Create<Editor>("Roomlight.PassthroughPusherEditor, Roomlight.Meta.Editor").OnInspectorGUI();
    }

    public static void InspectRoomLight(string[] assetDirectories)
    {
        AssetDatabase.Folders.AddRange(assetDirectories);
        var editor = Create<Editor>("Roomlight.RoomLightEditor, Roomlight.Editor");
        editor.target = Game.Room;
        editor.OnInspectorGUI();
    }

    public static object ImportPlugin(string assetPath)
    {
        var (importer, postprocessor) =
            (new PluginImporter(), Create<AssetPostprocessor>("Roomlight.NativePluginImporter, Roomlight.Editor"));
        (postprocessor.assetPath, postprocessor.assetImporter) = (assetPath, importer);
        UnityEngine.StandInState.Send(postprocessor, "OnPreprocessAsset");
        return importer.Settings;
    }

    public static void GenerateGradleProject(string moduleDirectory, string[] assetDirectories)
    {
        AssetDatabase.Folders.AddRange(assetDirectories);
        Create<IPostGenerateGradleAndroidProject>("Roomlight.GradleDependency, Roomlight.Editor")
            .OnPostGenerateGradleAndroidProject(moduleDirectory);
    }

    static T Create<T>(string typeName) => (T)Activator.CreateInstance(Type.GetType(typeName, true));
}
