using System.IO;
using UnityEditor;
using UnityEditor.Android;

namespace Roomlight
{
    /// <summary>Adds Microsoft's ONNX Runtime to the Gradle build, if the Android library is installed.</summary>
    sealed class GradleDependency : IPostGenerateGradleAndroidProject
    {
        const string Artifact = "com.microsoft.onnxruntime:onnxruntime-android", Version = "1.26.0";

        public int callbackOrder => 0;

        /// <param name="path">The directory of the unityLibrary module.</param>
        public void OnPostGenerateGradleAndroidProject(string path)
        {
            string scriptPath = Path.Combine(path, "build.gradle");
            if (AssetDatabase.IsValidFolder(NativePluginImporter.PluginDirectory + "android")
                && !File.ReadAllText(scriptPath).Contains(Artifact))
                File.AppendAllText(scriptPath, $"\ndependencies {{\n    implementation '{Artifact}:{Version}'\n}}\n");
        }
    }
}
