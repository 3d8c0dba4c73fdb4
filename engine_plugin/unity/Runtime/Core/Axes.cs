using System;
using System.Collections.Generic;
using System.Numerics;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Local to world, in Unity's axes. A camera looks along its +Z.</summary>
    public readonly struct RigidPose
    {
        public readonly Vector3 Position;
        public readonly Quaternion Rotation;

        public RigidPose(Vector3 position, Quaternion rotation) => (Position, Rotation) = (position, rotation);

        public Vector3 TransformPoint(Vector3 point) => Position + Vector3.Transform(point, Rotation);

        public RigidPose TransformPose(RigidPose local) =>
            new RigidPose(TransformPoint(local.Position), Rotation * local.Rotation);
    }

    /// <summary>Converts between the wire's right-handed axes and Unity's left-handed ones, by negating Z.</summary>
    public static class Axes
    {
        /// <summary>Converts in either direction.</summary>
        internal static Vector3 Flip(Vector3 v) => new Vector3(v.X, v.Y, -v.Z);

        internal static Quaternion Flip(Quaternion q) => new Quaternion(-q.X, -q.Y, q.Z, q.W);

        public static Vector3 FromWire(Vec3 vector) => Flip(new Vector3(vector.X, vector.Y, vector.Z));

        /// <summary>An absent pose is the identity.</summary>
        public static RigidPose FromWire(Pose pose)
        {
            var rotation = Flip(new Quaternion(pose.Rotation.X, pose.Rotation.Y, pose.Rotation.Z, pose.Rotation.W));
            bool isValid = Math.Abs(rotation.LengthSquared() - 1) < 0.5f;
            return new RigidPose(
                FromWire(pose.Position), isValid ? Quaternion.Normalize(rotation) : Quaternion.Identity);
        }

        internal static void ToWire(Vector3 vector, Vec3 destination) =>
            (destination.X, destination.Y, destination.Z) = (vector.X, vector.Y, -vector.Z);

        internal static void ToWire(Vector3 vector, List<float> destination)
        {
            destination.Add(vector.X);
            destination.Add(vector.Y);
            destination.Add(-vector.Z);
        }

        internal static void ToWire(RigidPose pose, Pose destination)
        {
            ToWire(pose.Position, destination.EditPosition());
            Quaternion rotation = Flip(pose.Rotation);
            Quat quat = destination.EditRotation();
            (quat.X, quat.Y, quat.Z, quat.W) = (rotation.X, rotation.Y, rotation.Z, rotation.W);
        }

        /// <summary>The harmonics z, yz and xz change their sign.</summary>
        internal static float GetHarmonicSign(int index) => index == 2 || index == 5 || index == 7 ? -1 : 1;

        /// <summary>A direction's panorama coordinates, from (0, 0) at the top left to (1, 1).</summary>
        internal static Vector2 GetPanoramaUv(Vector3 direction) => new Vector2(
            0.5f + MathF.Atan2(direction.X, direction.Z) / (2 * MathF.PI),
            MathF.Acos(Math.Clamp(direction.Y, -1, 1)) / MathF.PI);
    }
}
