using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>The transform from the estimator's space to the game's world, on the current frame.</summary>
    readonly struct SpaceTransform
    {
        public readonly Matrix4x4 ToWorld;
        public readonly Quaternion Rotation;
        public readonly float Scale;

        /// <param name="space">Null gives the identity.</param>
        SpaceTransform(Transform space) => (ToWorld, Rotation, Scale) = space != null
            ? (space.localToWorldMatrix, space.rotation, space.lossyScale.x)
            : (Matrix4x4.identity, Quaternion.identity, 1f);

        SpaceTransform(in SpaceTransform parent, Vector3 position, Quaternion rotation) => (ToWorld, Rotation, Scale) =
            (parent.ToWorld * Matrix4x4.TRS(position, rotation, Vector3.one), parent.Rotation * rotation, parent.Scale);

        /// <param name="trackingSpace">Null uses the main camera's parent.</param>
        public static SpaceTransform Find(Wire.Space space, Transform trackingSpace)
        {
            Transform mainCamera = Camera.main != null ? Camera.main.transform : null;
            if (space == Wire.Space.Camera) return new SpaceTransform(mainCamera);
            return new SpaceTransform(
                trackingSpace != null ? trackingSpace : mainCamera != null ? mainCamera.parent : null);
        }

        /// <summary>
        /// For a lighting in camera space, the head's pose in the tracking space is written to the frame. Once the
        /// lighting is frozen or saved, that pose keeps it fixed in the world.
        /// </summary>
        public static SpaceTransform FindForLighting(Wire.FrameInfo frame, Transform trackingSpace, bool followsHead)
        {
            SpaceTransform stage = Find(Wire.Space.Stage, trackingSpace);
            if (frame.Space != Wire.Space.Camera) return stage;
            if (followsHead || !frame.HasCameraToWorld)
            {
                SpaceTransform head = Find(Wire.Space.Camera, trackingSpace);
                var headInStage = new Pose(
                    stage.ToWorld.inverse.MultiplyPoint3x4(head.ToWorld.MultiplyPoint3x4(Vector3.zero)),
                    Quaternion.Inverse(stage.Rotation) * head.Rotation);
                Axes.ToWire(headInStage.ToCore(), frame.EditCameraToWorld());
            }
            RigidPose pose = Axes.FromWire(frame.CameraToWorld);
            return new SpaceTransform(stage, pose.Position.ToUnity(), pose.Rotation.ToUnity());
        }
    }
}
