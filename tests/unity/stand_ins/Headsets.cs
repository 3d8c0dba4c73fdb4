using System;
using System.Collections.Generic;
using UnityEngine;

namespace UnityEngine
{
    public static class SubsystemManager
    {
        public static void GetSubsystems<T>(List<T> subsystems)
        {
            subsystems.Clear();
            foreach (object subsystem in StandInState.Subsystems)
                if (subsystem is T match) subsystems.Add(match);
        }
    }
}

namespace UnityEngine.XR
{
    public enum XRNode { CenterEye = 2 }
    public enum TrackingOriginModeFlags { Device = 1, Floor = 2 }
    public enum InputDeviceCharacteristics { Controller = 64 }
    public struct InputFeatureUsage<T> { }
    public struct Hand { }

    public class XRDisplaySubsystem
    {
        public float RefreshRateHz;
        public bool running => true;
        public bool TryGetDisplayRefreshRate(out float displayRefreshRate) => (displayRefreshRate = RefreshRateHz) > 0;
    }

    public class XRInputSubsystem
    {
        public bool running => true;
        public event Action<XRInputSubsystem> trackingOriginUpdated;
        public TrackingOriginModeFlags GetTrackingOriginMode() => TrackingOriginModeFlags.Floor;
        public void TryRecenter() => trackingOriginUpdated?.Invoke(this);
    }

    public static class CommonUsages
    {
        public static InputFeatureUsage<bool> isTracked;
        public static InputFeatureUsage<Vector3> centerEyePosition;
        public static InputFeatureUsage<Quaternion> centerEyeRotation;
    }

    public struct InputDevice
    {
        public bool TryGetFeatureValue(InputFeatureUsage<bool> usage, out bool value) =>
            value = StandInState.Head.HasValue;
        public bool TryGetFeatureValue(InputFeatureUsage<Vector3> usage, out Vector3 value) { value =
            StandInState.Head.Value.position; return true; }
        public bool TryGetFeatureValue(InputFeatureUsage<Quaternion> usage, out Quaternion value) { value =
            StandInState.Head.Value.rotation; return true; }
    }

    public static class InputDevices
    {
        public static InputDevice GetDeviceAtXRNode(XRNode node) => default;
        public static void GetDevicesWithCharacteristics(
            InputDeviceCharacteristics desiredCharacteristics, List<InputDevice> inputDevices)
        {
            inputDevices.Clear();
            for (int i = 0; i < StandInState.Controllers; i++) inputDevices.Add(default);
        }
    }
}

namespace UnityEngine.XR.Hands
{
    public enum XRHandJointID { Invalid, Wrist, Palm }

    public static class XRHandJointIDUtility
    {
        public static XRHandJointID FromIndex(int index) => (XRHandJointID)(index + 1);
    }

    public struct XRHandJoint
    {
        internal Vector3 position;
        public bool TryGetPose(out Pose pose) { pose = new Pose(position, Quaternion.identity); return true; }
    }

    /// <summary>Its joints are a centimetre apart along +X, in the order of their ids.</summary>
    public struct XRHand
    {
        public Vector3? Palm;
        public bool isTracked => Palm.HasValue;
        public XRHandJoint GetJoint(XRHandJointID id) =>
            new XRHandJoint { position = Palm.Value + new Vector3(0.01f * (id - XRHandJointID.Palm), 0, 0) };
    }

    public class XRHandSubsystem
    {
        public bool running => true;
        public XRHand leftHand { get; set; }
        public XRHand rightHand { get; set; }
    }
}

namespace Meta.XR
{
    public class PassthroughCameraAccess : MonoBehaviour
    {
        public struct CameraIntrinsics
        {
            public Vector2 FocalLength, PrincipalPoint;
            public Vector2Int SensorResolution;
        }

        public CameraIntrinsics Intrinsics { get; set; }
        public bool IsPlaying => true;
        public bool IsUpdatedThisFrame { get; set; }
        public DateTime Timestamp => DateTime.UtcNow;
        public Vector2Int CurrentResolution => new Vector2Int(GetTexture().width, GetTexture().height);
        public Texture GetTexture() => StandInState.CameraTexture;
        public Pose GetCameraPose() => StandInState.Head.Value;
    }
}
