using UnityEngine;
using UnityEngine.Android;
using UnityEngine.Serialization;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Pushes a WebCamTexture's frames. It needs the scripting define symbol ROOMLIGHT_WEBCAM, because
    /// Unity adds the camera permission to any build whose code refers to that class.
    /// </summary>
    [AddComponentMenu("roomlight/Web Cam Pusher")]
    public sealed class WebCamPusher : FramePusher
    {
        [Tooltip("Empty uses the first camera.")]
        public string deviceName = "";

        [Range(20, 150), FormerlySerializedAs("degreesAcross")] public float horizontalFovDeg = 80;

        [Tooltip("The camera is fixed to the headset, so the light stays put when the head turns.")]
        [FormerlySerializedAs("wornOnHead")] public bool isHeadMounted = true;

        [Tooltip("From between the eyes, in metres and degrees.")]
        public Vector3 offsetPosition, offsetRotation;

        [Range(0, 0.3f), Tooltip("Seconds from capture to Unity. A WebCamTexture has no timestamps.")]
        public float delaySeconds = 0.05f;

        protected override string AndroidPermission => Permission.Camera;

#if ROOMLIGHT_WEBCAM && !ROOMLIGHT_OFFLINE
        const int PlaceholderWidth = 16; // What a WebCamTexture reports until its first frame.
        const double FrameTimeoutS = 3;

        readonly TrackingState atCapture = new TrackingState();
        WebCamTexture feed;
        double lastFrameS = double.NegativeInfinity;

        void Update()
        {
            if (!CanUseCamera()) OnDisable();
            else if (feed != null && feed.didUpdateThisFrame && feed.width > PlaceholderWidth) Push();
            else if (Clock.Now - lastFrameS > FrameTimeoutS) Open();
        }

        void OnDisable()
        {
            if (feed != null) feed.Stop();
            TransientObjects.Destroy(feed);
            feed = null;
        }

        void Open()
        {
            if (feed != null) ReportProblem("The camera gives no frames. Is another program using it?");
            OnDisable();
            lastFrameS = Clock.Now;
            if (WebCamTexture.devices.Length == 0) ReportProblem("There is no camera.");
            else (feed = TransientObjects.MarkTransient(new WebCamTexture(deviceName, 640, 480))).Play();
        }

        void Push()
        {
            lastFrameS = Clock.Now;
            Lens lens = Lens.FromFieldOfView(feed.width, feed.height, horizontalFovDeg);
            var shot = new Shot { TimeS = lastFrameS - delaySeconds, Lens = lens };
            if (isHeadMounted && RoomLight.Active.PoseHistory.TryGet(shot.TimeS, atCapture))
                shot.Camera =
                    atCapture.Head?.TransformPose(new Pose(offsetPosition, Quaternion.Euler(offsetRotation)).ToCore());
            PushIfDue(feed, shot, feed.videoVerticallyMirrored);
        }
#elif !ROOMLIGHT_OFFLINE
        void Update() =>
            ReportProblem("Add ROOMLIGHT_WEBCAM to Player Settings > Scripting Define Symbols to use a webcam.");
#endif
    }
}
