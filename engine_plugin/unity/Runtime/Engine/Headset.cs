using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.XR;
#if ROOMLIGHT_XR_HANDS
using UnityEngine.XR.Hands;
#endif

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Reads the head and hands from Unity's XR, in the tracking space.</summary>
    sealed class Headset : IDisposable
    {
        // Poses read during a frame are predicted for its display, about this many refresh periods later.
        const double PredictionFrameCount = 2;
        const float DefaultRefreshRateHz = 90;

        public readonly TrackingState Current = new TrackingState();
        public readonly TrackingHistory History = new TrackingHistory();

        readonly List<XRInputSubsystem> inputs = new List<XRInputSubsystem>();
        readonly List<XRDisplaySubsystem> displays = new List<XRDisplaySubsystem>();
        readonly Action<XRInputSubsystem> onOriginMoved;
        XRInputSubsystem input;

        public Headset(Action recentred) => onOriginMoved = _ =>
        {
            History.Clear();
            recentred();
        };

        public bool IsRunning => input != null;

        public bool IsOnFloor => input.GetTrackingOriginMode() == TrackingOriginModeFlags.Floor;

        public void Read(double nowS)
        {
            SubsystemManager.GetSubsystems(inputs); // XR may start and stop at any time.
            SubscribeTo(inputs.Find(subsystem => subsystem.running));
            InputDevice head = InputDevices.GetDeviceAtXRNode(XRNode.CenterEye);
            Current.TimeS = nowS + GetPredictionS();
            Current.Head = head.TryGetFeatureValue(CommonUsages.isTracked, out bool tracked) && tracked
                && head.TryGetFeatureValue(CommonUsages.centerEyePosition, out Vector3 position)
                && head.TryGetFeatureValue(CommonUsages.centerEyeRotation, out Quaternion rotation)
                ? new Pose(position, rotation).ToCore() : (RigidPose?)null;
#if ROOMLIGHT_XR_HANDS
            ReadHands();
#endif
            History.Add(Current);
        }

        public void Dispose() => SubscribeTo(null);

        double GetPredictionS()
        {
            SubsystemManager.GetSubsystems(displays);
            XRDisplaySubsystem display = displays.Find(subsystem => subsystem.running);
            if (display == null) return 0;
            bool hasRate = display.TryGetDisplayRefreshRate(out float rateHz) && rateHz > 0;
            return PredictionFrameCount / (hasRate ? rateHz : DefaultRefreshRateHz);
        }

        void SubscribeTo(XRInputSubsystem next)
        {
            if (next == input) return;
            if (input != null) input.trackingOriginUpdated -= onOriginMoved;
            input = next;
            if (input != null) input.trackingOriginUpdated += onOriginMoved;
        }

#if ROOMLIGHT_XR_HANDS
        readonly List<XRHandSubsystem> trackers = new List<XRHandSubsystem>();

        void ReadHands()
        {
            SubsystemManager.GetSubsystems(trackers);
            XRHandSubsystem tracker = trackers.Find(subsystem => subsystem.running);
            Current.TracksHands = tracker != null;
            if (tracker == null) return;
            Read(tracker.leftHand, Current.Left);
            Read(tracker.rightHand, Current.Right);
        }

        static void Read(XRHand hand, HandState destination)
        {
            destination.IsTracked = hand.isTracked;
            for (int i = 0; destination.IsTracked && i < destination.Joints.Length; i++)
            {
                // Unity starts with the wrist and OpenXR with the palm; the fingers' order is the same.
                destination.IsTracked =
                    hand.GetJoint(XRHandJointIDUtility.FromIndex(i < 2 ? 1 - i : i)).TryGetPose(out Pose pose);
                destination.Joints[i] = pose.position.ToCore();
            }
        }
#endif
    }
}
