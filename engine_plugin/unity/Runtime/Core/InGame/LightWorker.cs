using System;
using System.Collections.Generic;
using System.Numerics;
using System.Threading;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Estimates the light from the latest frame, at the rate that the CPU budget allows.</summary>
    sealed class LightWorker : EstimatorWorker
    {
        readonly Inbox inbox;
        readonly Vector3[] pointPositions = new Vector3[NativeMethods.MaxPointCount];
        readonly int[] pointIds = new int[NativeMethods.MaxPointCount];
        readonly Dictionary<string, int> idsByName = new Dictionary<string, int>();
        int lastPointId, publishedShapeId;
        byte[] pendingRoom;
        double nextFrameS;
        bool hasObservedFrame;
        volatile float cpuBudget;
        volatile bool isBusy;

        /// <param name="inbox">Receives the lighting.</param>
        public LightWorker(Inbox inbox) => this.inbox = inbox;

        /// <summary>The fraction of one core, or 0 for no limit.</summary>
        public float CpuBudget { set => cpuBudget = value; }

        /// <summary>The size that needs no resampling, once the graphs are loaded.</summary>
        public (int width, int height) ImageSize { get; private set; }

        /// <summary>Whether a frame that is pushed now would be processed immediately.</summary>
        public bool IsReadyForFrame =>
            IsLoaded && !Outbox.Frames.HasPending && !isBusy && Clock.Now >= Volatile.Read(ref nextFrameS);

        /// <summary>Null while there is no lighting. Waits for the estimate in progress.</summary>
        public byte[] SaveRoom()
        {
            lock (EstimatorLock)
                return Volatile.Read(ref pendingRoom)
                    ?? (IsLoaded && Estimator.ShapeId != 0 ? Estimator.SaveRoom() : null);
        }

        public void RestoreRoom(byte[] room)
        {
            Volatile.Write(ref pendingRoom, room);
            Outbox.WakeSignal.Set();
        }

        protected override void OnLoaded() => ImageSize = Estimator.GetImageSize();

        protected override int ProcessOutbox()
        {
            // Unity also reports a recentring when XR starts, which must not discard a restored room.
            if (Outbox.TryTakeRecentre() && hasObservedFrame) Estimator.ResetState();
            if (Interlocked.Exchange(ref pendingRoom, null) is byte[] room)
            {
                Estimator.RestoreRoom(room);
                hasObservedFrame = false;
                PublishLighting(null);
            }
            if (!Outbox.Frames.HasPending) return Timeout.Infinite;
            double delayS = nextFrameS - Clock.Now;
            if (delayS > 0) return (int)Math.Ceiling(1000 * delayS);
            isBusy = true;
            try
            {
                if (Outbox.Frames.TryTake()) EstimateLight(Outbox.Frames.ReadBuffer);
            }
            finally { isBusy = false; }
            return 0;
        }

        void EstimateLight(PendingFrame frame)
        {
            if (Outbox.Points.TryTake()) SetPoints(Outbox.Points.ReadBuffer);
            Estimator.EstimateLight(frame, cpuBudget);
            hasObservedFrame = true;
            Volatile.Write(ref nextFrameS, Clock.Now + Estimator.GetValue("frame_interval_s"));
            PublishLighting(frame);
        }

        void SetPoints(List<(string name, Vector3 position)> points)
        {
            for (int i = 0; i < points.Count; i++)
            {
                pointIds[i] = idsByName.TryGetValue(points[i].name, out int id) ? id : ++lastPointId;
                pointPositions[i] = points[i].position;
            }
            idsByName.Clear();
            for (int i = 0; i < points.Count; i++) idsByName[points[i].name] = pointIds[i];
            Estimator.SetPoints(pointIds.AsSpan(0, points.Count), pointPositions.AsSpan(0, points.Count));
        }

        /// <param name="frame">Null for a restored room, which has no points yet.</param>
        void PublishLighting(PendingFrame frame)
        {
            if (Estimator.ShapeId == 0) return;
            Lighting lighting = inbox.Lighting.WriteBuffer;
            LightingTensors.ReadLighting(Estimator, lighting);
            if (frame != null)
            {
                frame.WriteInfo(lighting.Frame);
                for (int i = 0; i < Outbox.Points.ReadBuffer.Count; i++)
                {
                    var (name, position) = Outbox.Points.ReadBuffer[i];
                    LightingTensors.ReadPoint(Estimator, i, name, position, lighting.Points);
                }
            }
            lighting.Frame.Space = Estimator.GetValue("is_up_known") > 0 ? Space.Stage : Space.Camera;
            Validation.Check(lighting);
            if (Estimator.ShapeId != publishedShapeId)
            {
                LightingTensors.ReadPanoramas(Estimator, inbox.Panoramas.WriteBuffer);
                inbox.Panoramas.Publish();
                publishedShapeId = Estimator.ShapeId;
            }
            Problem = null;
            inbox.Lighting.Publish();
        }
    }
}
