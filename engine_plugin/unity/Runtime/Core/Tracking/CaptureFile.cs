#pragma warning disable CS0649 // JsonUtility assigns the fields.
using System;
using System.IO;
using System.Numerics;
using System.Text.RegularExpressions;

namespace Roomlight.Core
{
    /// <summary>The fields of a `transforms.json` that `roomlight record` wrote, named as in the file.</summary>
    [Serializable]
    sealed class CaptureFile
    {
        public const string FileName = "transforms.json";

        public int roomlight_version;
        public CaptureFrame[] frames;

        /// <summary>Joins each matrix's rows, because JsonUtility cannot read nested arrays.</summary>
        public static string FlattenMatrices(string json) => Regex.Replace(
            json, @"(?<=""transform_matrix""\s*:\s*\[)(\s*\[[^\]]*\]\s*,?)+",
            rows => rows.Value.Replace("[", "").Replace("]", ""));

        /// <summary>Throws <see cref="InvalidDataException"/>.</summary>
        public void Validate()
        {
            if (roomlight_version != 1 || frames == null || frames.Length == 0)
                throw new InvalidDataException(
                    $"It has roomlight_version {roomlight_version} and {frames?.Length ?? 0} frames, but needs version "
                    + "1 and at least one frame. Convert it with `roomlight record SOURCE --out DIRECTORY`.");
        }
    }

    [Serializable]
    sealed class CaptureFrame
    {
        // The file's world is Z up: its (x, y, z) is the wire's (x, z, -y).
        static readonly Matrix4x4 FileToWire = Matrix4x4.CreateRotationX(-MathF.PI / 2);

        public string file_path;
        public double time;
        public float[] transform_matrix;
        public int w, h, tracking_space;
        public float fl_x, fl_y, cx, cy, exposure;

        public Shot CreateShot(double timeS) => new Shot
        {
            TimeS = timeS,
            Lens = fl_x > 0 ? new Lens(w, h, new Vector2(fl_x, fl_y), new Vector2(cx, cy)) : (Lens?)null,
            Camera = transform_matrix?.Length >= 12 ? ReadPose(transform_matrix) : (RigidPose?)null,
            Exposure = exposure,
        };

        static RigidPose ReadPose(float[] m)
        {
            // Transposed, since System.Numerics multiplies row vectors.
            Matrix4x4 toWire = new Matrix4x4(
                m[0], m[4], m[8], 0, m[1], m[5], m[9], 0, m[2], m[6], m[10], 0, m[3], m[7], m[11], 1) * FileToWire;
            return new RigidPose(Axes.Flip(toWire.Translation), Axes.Flip(Quaternion.CreateFromRotationMatrix(toWire)));
        }
    }
}
