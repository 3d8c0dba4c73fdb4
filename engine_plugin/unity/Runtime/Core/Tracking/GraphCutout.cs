using System;
using System.Numerics;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>A cut-out from the matte's graphs, run in the game. Its patches have logits instead of PNGs.</summary>
    sealed class GraphCutout
    {
        public const int MapWidth = 160, MapHeight = 112;
        const int MapLength = MapWidth * MapHeight, DistanceCount = HandQuad.VertexCount * HandQuad.VertexCount;

        /// <summary>The caller sets its Frame, including the id and any pose, before <see cref="Write"/>.</summary>
        public readonly HandCutout Cutout = new HandCutout();

        /// <summary>For each patch, over the full image, top row first.</summary>
        public readonly float[][] Logits = { new float[MapLength], new float[MapLength] };

        /// <summary>Four for each logit.</summary>
        public readonly float[] Coefficients = new float[4 * MapLength];

        /// <param name="intrinsics">Of the frame's image, in pixels.</param>
        /// <param name="tracking">The hands at the time of capture.</param>
        /// <param name="boxes">The tensor patch_boxes.</param>
        /// <param name="logits">The tensor patch_logits.</param>
        /// <param name="distancesM">The tensor patch_distances_m.</param>
        /// <param name="coefficients">The tensor matte_coefficients.</param>
        public void Write(Intrinsics intrinsics, TrackingState tracking, ReadOnlySpan<float> boxes,
            ReadOnlySpan<float> logits, ReadOnlySpan<float> distancesM, ReadOnlySpan<float> coefficients)
        {
            Cutout.Patches.Clear();
            coefficients.CopyTo(Coefficients);
            for (int slot = 0; slot < Logits.Length; slot++)
            {
                ReadOnlySpan<float> box = boxes.Slice(4 * slot, 4);
                uint left = ToPixel(box[0], intrinsics.Width), top = ToPixel(box[1], intrinsics.Height);
                uint right = ToPixel(box[2], intrinsics.Width), bottom = ToPixel(box[3], intrinsics.Height);
                if (right <= left || bottom <= top) continue;
                logits.Slice(slot * MapLength, MapLength).CopyTo(Logits[Cutout.Patches.Count]);
                HandPatch patch = Cutout.Patches.Add();
                (patch.X, patch.Y, patch.Width, patch.Height) = (left, top, right - left, bottom - top);
                foreach (float distanceM in distancesM.Slice(slot * DistanceCount, DistanceCount))
                    patch.DistancesM.Add(distanceM);
                patch.DistanceM = patch.DistancesM[DistanceCount / 2];
                WriteCamera(intrinsics, patch);
                Side side = slot == 0 ? Side.Left : Side.Right;
                if (tracking.GetPalmPosition(side) is not Vector3 palm) continue;
                patch.Side = side;
                Axes.ToWire(palm, patch.EditPalmPosition());
            }
        }

        void WriteCamera(Intrinsics source, HandPatch patch)
        {
            Intrinsics intrinsics = patch.EditIntrinsics();
            (intrinsics.Width, intrinsics.Height) = (source.Width, source.Height);
            (intrinsics.Fx, intrinsics.Fy, intrinsics.Cx, intrinsics.Cy) = (source.Fx, source.Fy, source.Cx, source.Cy);
            if (Cutout.Frame.HasCameraToWorld)
                Axes.ToWire(Axes.FromWire(Cutout.Frame.CameraToWorld), patch.EditCameraToWorld());
        }

        static uint ToPixel(float fraction, uint size) => (uint)MathF.Round(fraction * size);
    }
}
