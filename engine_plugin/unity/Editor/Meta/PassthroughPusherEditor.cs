using UnityEditor;

namespace Roomlight
{
    [CustomEditor(typeof(PassthroughPusher))]
    sealed class PassthroughPusherEditor : Editor
    {
        public override void OnInspectorGUI()
        {
            OVRProjectConfig config = OVRProjectConfig.CachedProjectConfig;
            if (config != null && config.insightPassthroughSupport == OVRProjectConfig.FeatureSupport.None)
                EditorGUILayout.HelpBox(
                    "Meta requires passthrough for camera access. Under OVR Manager > Quest Features, set "
                    + "Passthrough Support to Supported or Required.", MessageType.Warning);
            DrawDefaultInspector();
        }
    }
}
