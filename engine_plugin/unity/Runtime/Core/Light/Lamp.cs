using System;
using System.Numerics;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>A light in Unity's axes and units.</summary>
    struct Lamp
    {
        /// <summary>From the lit point to <see cref="Position"/>.</summary>
        public const float DistanceM = 2;

        /// <summary>A unit vector towards the light.</summary>
        public Vector3 Direction;
        public Vector3 Position;

        /// <summary>
        /// The linear radiance of a white diffuse surface that faces it. Unity's lights include the factor 1/π.
        /// </summary>
        public Vector3 Color;
        public float AngularSizeDeg;

        public Lamp(Light light, Vector3 gain)
        {
            Direction = Axes.FromWire(light.Direction);
            Direction = Direction.LengthSquared() > 1e-6f ? Vector3.Normalize(Direction) : Vector3.UnitY;
            Position = Axes.FromWire(light.Position);
            Color = new Vector3(light.Color.R, light.Color.G, light.Color.B) * gain * (light.Intensity / MathF.PI);
            AngularSizeDeg = light.AngularSizeDeg;
        }

        public bool IsLit => Color.X + Color.Y + Color.Z > 1e-5f;

        public static float GetLuminance(Vector3 color) => Vector3.Dot(color, new Vector3(0.2126f, 0.7152f, 0.0722f));

        /// <summary>A lamp that fades out keeps its pose, and one that fades in starts at the target's pose.</summary>
        public void InterpolateTowards(in Lamp target, float weight)
        {
            float poseWeight = !target.IsLit ? 0 : IsLit ? weight : 1;
            Color = Vector3.Lerp(Color, target.Color, weight);
            // The lamp orbits the lit point, so that a point light never passes through the scene.
            Vector3 litPoint = Vector3.Lerp(GetLitPoint(), target.GetLitPoint(), poseWeight);
            AngularSizeDeg += (target.AngularSizeDeg - AngularSizeDeg) * poseWeight;
            if (poseWeight > 0)
                Direction = poseWeight < 1 ? RotateTowards(Direction, target.Direction, poseWeight) : target.Direction;
            Position = litPoint + DistanceM * Direction;
        }

        readonly Vector3 GetLitPoint() => Position - DistanceM * Direction;

        static Vector3 RotateTowards(Vector3 from, Vector3 to, float weight)
        {
            Vector3 axis = Vector3.Cross(from, to);
            float angle = MathF.Atan2(axis.Length(), Vector3.Dot(from, to));
            if (angle < 1e-4f) return to;
            // For opposite directions any perpendicular axis is valid.
            if (axis.Length() < 1e-5f)
                axis = Vector3.Cross(from, Math.Abs(from.Y) < 0.9f ? Vector3.UnitY : Vector3.UnitX);
            return Vector3.Normalize(
                Vector3.Transform(from, Quaternion.CreateFromAxisAngle(Vector3.Normalize(axis), angle * weight)));
        }
    }
}
