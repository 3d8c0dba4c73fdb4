using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>
    /// The latest outgoing item of each kind, in Unity's axes and the tracking space. Call the public methods from one
    /// thread; they copy their arguments and never block on the network.
    /// </summary>
    sealed class Outbox : IFrameSink
    {
        public const int MaxPointCount = NativeMethods.MaxPointCount;

        internal readonly AutoResetEvent WakeSignal = new AutoResetEvent(false);
        internal readonly LatestValueQueue<PendingFrame> Frames =
            new LatestValueQueue<PendingFrame>(() => new PendingFrame());
        internal readonly LatestValueQueue<List<(string, Vector3)>> Points =
            new LatestValueQueue<List<(string, Vector3)>>(() => new List<(string, Vector3)>());

        readonly LatestValueQueue<TrackingState> trackingQueue =
            new LatestValueQueue<TrackingState>(() => new TrackingState());
        static long lastFrameId;
        int isRecentrePending;

        public ulong PushFrame(
            ReadOnlySpan<byte> rgba, int width, int height, in Shot shot, TrackingState tracking = null)
        {
            ulong id = (ulong)Interlocked.Increment(ref lastFrameId);
            Frames.WriteBuffer.Set(id, rgba, width, height, shot, tracking);
            Frames.Publish();
            WakeSignal.Set();
            return id;
        }

        /// <summary>For a sidecar that owns the camera.</summary>
        public void PushTracking(TrackingState tracking)
        {
            trackingQueue.WriteBuffer.CopyFrom(tracking);
            trackingQueue.Publish();
            WakeSignal.Set();
        }

        /// <summary>Replaces the points at which lighting is requested. They are resent after a reconnection.</summary>
        public void SetPoints(List<(string name, Vector3 position)> points)
        {
            Points.WriteBuffer.Clear();
            for (int i = 0; i < points.Count && i < MaxPointCount; i++) Points.WriteBuffer.Add(points[i]);
            Points.Publish();
            WakeSignal.Set();
        }

        /// <summary>
        /// Reports a recentring. Unity does not provide its transform, so the sidecar resets its estimate.
        /// </summary>
        public void Recentre()
        {
            Frames.Discard();
            trackingQueue.Discard();
            Interlocked.Exchange(ref isRecentrePending, 1);
            WakeSignal.Set();
        }

        internal bool TryTakeRecentre() => Interlocked.Exchange(ref isRecentrePending, 0) == 1;

        /// <summary>Fills an empty request with the pending item of highest priority. False if there is none.</summary>
        internal bool TryFillRequest(PushRequest request, double? clockOffsetS, bool mayPushFrame, ref bool pointsSent)
        {
            if (TryTakeRecentre()) request.EditRecentre();
            else if (clockOffsetS.HasValue && trackingQueue.TryTake())
                trackingQueue.ReadBuffer.Write(request.EditTracking(), clockOffsetS.Value);
            else if (Points.TryTake() || (!pointsSent && Points.ReadBuffer.Count > 0))
            {
                foreach (var (name, position) in Points.ReadBuffer)
                {
                    NamedPoint point = request.Points.Items.Add();
                    point.Name = name;
                    Axes.ToWire(position, point.EditPosition());
                }
                request.HasPoints = pointsSent = true;
            }
            else if (mayPushFrame && Frames.TryTake()) Frames.ReadBuffer.Write(request.EditFrame());
            else return false;
            return true;
        }
    }
}
