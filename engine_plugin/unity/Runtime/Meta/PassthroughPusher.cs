using System;
using Meta.XR;
using UnityEngine;
using UnityEngine.Serialization;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Pushes the frames of a Quest's passthrough camera.</summary>
    [AddComponentMenu("roomlight/Passthrough Pusher")]
    [DefaultExecutionOrder(-200)] // Before PassthroughCameraAccess, which is at -100.
    public sealed class PassthroughPusher : FramePusher
    {
        const double MaxDelayS = 0.2;

        [Tooltip("Empty uses the game's own, since there may be only one for each camera, or else adds one.")]
        [FormerlySerializedAs("access")] public PassthroughCameraAccess cameraAccess;

        bool ownsAccess;
        Shot? latched;

        protected override string AndroidPermission => "horizonos.permission.HEADSET_CAMERA";

        // A blit on the frame of an update may read the previous image, so the push follows one frame later.
        void Update()
        {
            if (!CanUseCamera()) OnDisable();
            else if (cameraAccess == null) FindAccess();
            else if (!cameraAccess.enabled)
                ReportProblem("PassthroughCameraAccess is disabled, or could not start the camera.");
            else if (cameraAccess.IsPlaying && latched is Shot shot) PushIfDue(cameraAccess.GetTexture(), shot);
            latched = null;
        }

        void LateUpdate()
        {
            if (cameraAccess == null || !cameraAccess.IsPlaying || !cameraAccess.IsUpdatedThisFrame) return;
            PassthroughCameraAccess.CameraIntrinsics sensor = cameraAccess.Intrinsics;
            Vector2Int size = cameraAccess.CurrentResolution;
            latched = new Shot
            {
                TimeS = Clock.Now - Math.Clamp((DateTime.UtcNow - cameraAccess.Timestamp).TotalSeconds, 0, MaxDelayS),
                Lens = Lens.FromSensor(size.x, size.y, ((Vector2)sensor.SensorResolution).ToCore(),
                    sensor.FocalLength.ToCore(), sensor.PrincipalPoint.ToCore()),
                Camera = cameraAccess.GetCameraPose().ToCore(), // In the tracking space, despite its documentation.
            };
        }

        void OnDisable()
        {
            latched = null;
            if (!ownsAccess) return;
            Destroy(cameraAccess);
            (cameraAccess, ownsAccess) = (null, false);
        }

        void FindAccess()
        {
            cameraAccess = FindAnyObjectByType<PassthroughCameraAccess>();
            if (cameraAccess == null)
                cameraAccess = FindAnyObjectByType<PassthroughCameraAccess>(FindObjectsInactive.Include);
            ownsAccess = cameraAccess == null;
            if (ownsAccess) cameraAccess = gameObject.AddComponent<PassthroughCameraAccess>();
        }
    }
}
