using UnityEditor;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Roomlight
{
    /// <summary>
    /// Unity ships everything under Resources, so this fails any build that must not hold the pairing's token.
    /// </summary>
    sealed class ReleaseCheck : IPreprocessBuildWithReport
    {
        static bool IsPairedRelease =>
#if ROOMLIGHT_PAIRED_RELEASE
            true;
#else
            false;
#endif

        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            bool isDevelopment = (report.summary.options & BuildOptions.Development) != 0;
            bool mayHoldToken = !Release.IsOffline && (isDevelopment || IsPairedRelease);
            if (!mayHoldToken && Resources.Load<TextAsset>(Link.PairingResource) != null)
                throw new BuildFailedException(
                    $"Resources/{Link.PairingResource}.json holds your sidecar's token. To test on your headset, "
                    + $"tick Development Build and leave {Release.OfflineSymbol} undefined. For a release, delete "
                    + "the file; `roomlight pair` writes it again.");
        }
    }
}
