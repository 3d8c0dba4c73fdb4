using System;
using System.Threading;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Cuts the hands out of the latest frame, on a thread that never waits for the light.</summary>
    sealed class HandsWorker : EstimatorWorker
    {
        public readonly LatestValueQueue<GraphCutout> Cutouts =
            new LatestValueQueue<GraphCutout>(() => new GraphCutout());

        readonly Intrinsics intrinsics = new Intrinsics();

        // The matte's graphs are those before `frame`.
        protected override int GetGraphCount(GraphEntry[] graphs) =>
            Array.FindIndex(graphs, graph => graph.name == "frame");

        protected override int ProcessOutbox()
        {
            if (!Outbox.Frames.TryTake()) return Timeout.Infinite;
            PendingFrame frame = Outbox.Frames.ReadBuffer;
            Estimator.EstimateHands(frame);
            GraphCutout result = Cutouts.WriteBuffer;
            result.Cutout.Clear();
            frame.WriteInfo(result.Cutout.EditFrame());
            frame.Shot.Lens.Value.Write(intrinsics);
            // The tensors do not exist until the matte has run once.
            if (!Estimator.GetTensor("patch_boxes").IsEmpty)
                result.Write(
                    intrinsics, frame.Tracking, Estimator.GetTensor("patch_boxes"), Estimator.GetTensor("patch_logits"),
                    Estimator.GetTensor("patch_distances_m"), Estimator.GetTensor("matte_coefficients"));
            Problem = null;
            Cutouts.Publish();
            return 0;
        }
    }
}
