using UnityEngine;
using UnityEngine.Android;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// The base of camera sources: it requests the permission, limits the frame rate, and keeps the camera closed until
    /// an estimator requests frames.
    /// </summary>
    public abstract class FramePusher : MonoBehaviour
    {
        // 5 and 30 frames per second. Without the tolerance, jitter would drop every other frame of a camera at
        // exactly that rate.
        internal const double LightIntervalS = 0.85 / 5, HandsIntervalS = 0.85 / 30;
        const float MaxAngularSpeedDegS = 120;
        const int LightOnlyWidth = 320, HandsWidth = 640;

        double lastPushS = double.NegativeInfinity;
        bool hasRequestedPermission;

        /// <summary>The reason that no frames are pushed while they are requested; otherwise null.</summary>
        public string Problem { get; private set; }

        /// <summary>Null if the source needs none.</summary>
        protected abstract string AndroidPermission { get; }

        /// <summary>Requests the permission once, and also detects a later grant in the system's settings.</summary>
        protected bool CanUseCamera()
        {
            if (RoomLight.Active == null || !RoomLight.Active.RequestsFrames) return false;
            if (!SystemInfo.supportsAsyncGPUReadback)
                return ReportProblem("This graphics API cannot read frames back. Use Vulkan.");
            if (Application.platform != RuntimePlatform.Android || AndroidPermission == null
                || Permission.HasUserAuthorizedPermission(AndroidPermission))
                return true;
            if (hasRequestedPermission) return false;
            hasRequestedPermission = true;
            Permission.RequestUserPermission(AndroidPermission);
            return ReportProblem(
                $"The permission {AndroidPermission} is not granted. Allow it in the dialog or in the app's "
                + "settings. It must also be in AndroidManifest.xml.");
        }

        /// <summary>Pushes at a low rate and size for lighting only, and at a high rate and size for hands.</summary>
        /// <returns>Whether the frame was accepted.</returns>
        protected bool PushIfDue(Texture texture, in Shot shot, bool isUpsideDown = false)
        {
            Problem = null;
            RoomLight room = RoomLight.Active;
            if (!IsDue(shot.TimeS)) return false;
            if (!room.EstimatesHands && room.PoseHistory.GetAngularSpeedDegS(shot.TimeS) > MaxAngularSpeedDegS)
                return false;
            if (!room.PushFrame(texture, shot, room.EstimatesHands ? HandsWidth : LightOnlyWidth, isUpsideDown))
                return false;
            lastPushS = shot.TimeS;
            return true;
        }

        private protected bool IsDue(double captureTimeS) =>
            captureTimeS - lastPushS >= (RoomLight.Active.EstimatesHands ? HandsIntervalS : LightIntervalS);

        /// <summary>Logs a problem when it changes. Always returns false.</summary>
        protected bool ReportProblem(string problem)
        {
            if (problem != Problem) Debug.LogWarning("roomlight: " + problem, this);
            Problem = problem;
            return false;
        }
    }
}
