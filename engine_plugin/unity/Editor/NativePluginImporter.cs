using System;
using UnityEditor;

namespace Roomlight
{
    /// <summary>Sets the platform of each library that `roomlight install` puts under Plugins.</summary>
    sealed class NativePluginImporter : AssetPostprocessor
    {
        public const string PluginDirectory = "Packages/org.roomlight.unity/Plugins/";

        static readonly (string directory, BuildTarget target, string cpu, string editorOs)[] Platforms =
        {
            ("android/", BuildTarget.Android, "ARM64", null),
            ("linux/", BuildTarget.StandaloneLinux64, "x86_64", "Linux"),
            ("windows/", BuildTarget.StandaloneWindows64, "x86_64", "Windows"),
        };

        void OnPreprocessAsset()
        {
            if (assetImporter is not PluginImporter importer) return;
            foreach (var (directory, target, cpu, editorOs) in Platforms)
            {
                if (!assetPath.StartsWith(PluginDirectory + directory, StringComparison.Ordinal)) continue;
                importer.SetCompatibleWithAnyPlatform(false);
                foreach (var platform in Platforms)
                    importer.SetCompatibleWithPlatform(platform.target, platform.target == target);
                importer.SetPlatformData(target, "CPU", cpu);
                importer.SetCompatibleWithEditor(editorOs != null);
                if (editorOs == null) continue;
                importer.SetEditorData("OS", editorOs);
                importer.SetEditorData("CPU", cpu);
            }
        }
    }
}
