// The stand-ins have Unity's names and signatures, and only the behaviour that the tests observe.
using System;
using N = System.Numerics;

namespace UnityEngine
{
    public static class Mathf
    {
        public const float Rad2Deg = 180 / MathF.PI;
        public static float Abs(float f) => Math.Abs(f);
        public static float Atan(float f) => MathF.Atan(f);
        public static float LinearToGammaSpace(float value) =>
            value <= 0.0031308f ? 12.92f * value : value < 1
                ? 1.055f * MathF.Pow(value, 1 / 2.4f) - 0.055f : MathF.Pow(value, 1 / 2.2f);
    }

    public struct Vector2
    {
        public float x, y;
        public Vector2(float x, float y) => (this.x, this.y) = (x, y);
    }

    public struct Vector2Int
    {
        public Vector2Int(int x, int y) => (this.x, this.y) = (x, y);
        public int x { get; set; }
        public int y { get; set; }
        public static implicit operator Vector2(Vector2Int v) => new Vector2(v.x, v.y);
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
        public static Vector3 zero => default;
        public static Vector3 one => new Vector3(1, 1, 1);
        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 forward => new Vector3(0, 0, 1);
        public static Vector3 operator -(Vector3 a) => a * -1;
        public static Vector3 operator +(Vector3 a, Vector3 b) => Of(a.Value + b.Value);
        public static Vector3 operator *(Vector3 a, float d) => Of(a.Value * d);
        internal N.Vector3 Value => new N.Vector3(x, y, z);
        internal static Vector3 Of(N.Vector3 v) => new Vector3(v.X, v.Y, v.Z);
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
    }

    public struct Quaternion
    {
        public float x, y, z, w;
        public Quaternion(float x, float y, float z, float w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);
        public static Quaternion identity => new Quaternion(0, 0, 0, 1);
        public static Quaternion Inverse(Quaternion rotation) => Of(N.Quaternion.Inverse(rotation.Value));
        public static Quaternion Euler(Vector3 euler) =>
            Of(N.Quaternion.CreateFromYawPitchRoll(
                euler.y / Mathf.Rad2Deg, euler.x / Mathf.Rad2Deg, euler.z / Mathf.Rad2Deg));
        public static Quaternion LookRotation(Vector3 forward, Vector3 upwards) =>
            Of(N.Quaternion.CreateFromRotationMatrix(N.Matrix4x4.CreateWorld(default, -forward.Value, upwards.Value)));
        public static Vector3 operator *(Quaternion q, Vector3 v) => Vector3.Of(N.Vector3.Transform(v.Value, q.Value));
        public static Quaternion operator *(Quaternion a, Quaternion b) => Of(a.Value * b.Value);
        internal N.Quaternion Value => new N.Quaternion(x, y, z, w);
        internal static Quaternion Of(N.Quaternion q) => new Quaternion(q.X, q.Y, q.Z, q.W);
    }

    public struct Pose
    {
        public Vector3 position;
        public Quaternion rotation;
        public Pose(Vector3 position, Quaternion rotation) => (this.position, this.rotation) = (position, rotation);
    }

    public struct Matrix4x4
    {
        N.Matrix4x4 value;
        public static Matrix4x4 identity => new Matrix4x4 { value = N.Matrix4x4.Identity };
        public Matrix4x4 inverse =>
            N.Matrix4x4.Invert(value, out N.Matrix4x4 result) ? new Matrix4x4 { value = result } : default;
        public static Matrix4x4 TRS(Vector3 pos, Quaternion q, Vector3 s) => new Matrix4x4
        {
            value = N.Matrix4x4.CreateScale(s.Value) * N.Matrix4x4.CreateFromQuaternion(
                q.Value) * N.Matrix4x4.CreateTranslation(pos.Value),
        };
        public static Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b) => new Matrix4x4 { value = b.value * a.value };
        public Vector3 MultiplyPoint3x4(Vector3 point) => Vector3.Of(N.Vector3.Transform(point.Value, value));
    }

    public struct Color
    {
        public float r, g, b;
        public Color(float r, float g, float b) => (this.r, this.g, this.b) = (r, g, b);
        public static Color white => new Color(1, 1, 1);
        public float maxColorComponent => Math.Max(r, Math.Max(g, b));
        public Color gamma =>
            new Color(Mathf.LinearToGammaSpace(r), Mathf.LinearToGammaSpace(g), Mathf.LinearToGammaSpace(b));
        public static Color operator /(Color a, float d) => new Color(a.r / d, a.g / d, a.b / d);
    }
}
