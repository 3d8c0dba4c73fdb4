using System;
using System.Numerics;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>A patch's surface: a grid of vertices in the frame of the camera that captured it.</summary>
    readonly struct HandQuad
    {
        /// <summary>Along each side.</summary>
        public const int VertexCount = 9;
        const double HoldDurationS = 0.3, FadeDurationS = 0.3;

        /// <summary>The camera's pose in the frame's space, translated as the palm has moved since.</summary>
        public readonly RigidPose Camera;

        /// <summary>The patch's width, height, left and bottom, as fractions of the full image.</summary>
        public readonly Vector4 Window;

        /// <summary>The same on the camera's image plane at 1 m.</summary>
        public readonly Vector4 Tangents;

        readonly HandPatch patch;

        public HandQuad(HandPatch patch, TrackingState tracking)
        {
            this.patch = patch;
            Intrinsics intrinsics = patch.Intrinsics;
            Camera = Axes.FromWire(patch.CameraToWorld);
            if (patch.HasCameraToWorld && patch.HasPalmPosition && tracking.GetPalmPosition(patch.Side) is Vector3 palm)
                Camera = new RigidPose(Camera.Position + palm - Axes.FromWire(patch.PalmPosition), Camera.Rotation);
            Window = new Vector4(patch.Width, patch.Height, patch.X, (float)intrinsics.Height - patch.Y - patch.Height)
                / new Vector4(intrinsics.Width, intrinsics.Height, intrinsics.Width, intrinsics.Height);
            Tangents =
                new Vector4(patch.Width, patch.Height, patch.X - intrinsics.Cx, intrinsics.Cy - patch.Y - patch.Height)
                / new Vector4(intrinsics.Fx, intrinsics.Fy, intrinsics.Fx, intrinsics.Fy);
        }

        /// <summary>Vertices run row by row from the top left corner.</summary>
        public Vector3 GetVertex(int index)
        {
            float u = index % VertexCount / (VertexCount - 1f), v = 1 - index / VertexCount / (VertexCount - 1f);
            bool hasDistances = patch.DistancesM.Count == VertexCount * VertexCount;
            return new Vector3(Tangents.Z + u * Tangents.X, Tangents.W + v * Tangents.Y, 1)
                * (hasDistances ? patch.DistancesM[index] : patch.DistanceM);
        }

        public static int[] CreateTriangles()
        {
            int[] cellCorners = { 0, 1, VertexCount, 1, VertexCount + 1, VertexCount };
            var triangles = new int[cellCorners.Length * (VertexCount - 1) * (VertexCount - 1)];
            for (int i = 0; i < triangles.Length; i++)
            {
                int cell = i / cellCorners.Length;
                triangles[i] = cell + cell / (VertexCount - 1) + cellCorners[i % cellCorners.Length];
            }
            return triangles;
        }

        /// <summary>1 for HoldDurationS after a cut-out arrives, then falling to 0 over FadeDurationS.</summary>
        public static float GetOpacity(double sinceArrivalS) =>
            (float)Math.Clamp(1 - (sinceArrivalS - HoldDurationS) / FadeDurationS, 0, 1);
    }
}
