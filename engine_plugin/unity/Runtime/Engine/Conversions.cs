using UnityEngine;
using UnityEngine.Rendering;
using Numerics = System.Numerics;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Converts between the core's types and Unity's. Both are in Unity's axes.</summary>
    public static class Conversions
    {
        public static Vector3 ToUnity(this Numerics.Vector3 v) => new Vector3(v.X, v.Y, v.Z);

        public static Quaternion ToUnity(this Numerics.Quaternion q) => new Quaternion(q.X, q.Y, q.Z, q.W);

        public static Numerics.Vector2 ToCore(this Vector2 v) => new Numerics.Vector2(v.x, v.y);

        public static Numerics.Vector3 ToCore(this Vector3 v) => new Numerics.Vector3(v.x, v.y, v.z);

        public static Numerics.Quaternion ToCore(this Quaternion q) => new Numerics.Quaternion(q.x, q.y, q.z, q.w);

        public static RigidPose ToCore(this Pose pose) => new RigidPose(pose.position.ToCore(), pose.rotation.ToCore());

        internal static SphericalHarmonicsL2 ToUnity(this Ambient ambient)
        {
            var probe = new SphericalHarmonicsL2();
            for (int i = 0; i < ambient.Terms.Length; i++)
                (probe[0, i], probe[1, i], probe[2, i]) = (ambient.Terms[i].X, ambient.Terms[i].Y, ambient.Terms[i].Z);
            return probe;
        }
    }
}
