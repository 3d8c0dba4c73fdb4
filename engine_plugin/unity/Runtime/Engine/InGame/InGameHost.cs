using System;
using System.IO;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// The estimator inside the game. It loads nothing and starts no thread until it is given a frame or a room.
    /// </summary>
    sealed class InGameHost : IFrameSink, IDisposable
    {
        public readonly Inbox Inbox = new Inbox();
        public readonly LightWorker Light;

        /// <summary>Null when hands are off.</summary>
        public readonly HandsWorker Hands;

        GraphLoader loader;
        string loadError;
        bool isRequested, hasStarted;
        double lastLightFrameS = double.NegativeInfinity;

        public InGameHost(bool estimatesHands) =>
            (Light, Hands) = (new LightWorker(Inbox), estimatesHands ? new HandsWorker() : null);

        public bool HasFailed => loadError != null || Light.HasFailed;

        public string Problem => loadError ?? Light.Problem ?? Hands?.Problem;

        /// <summary>Also requests the graphs.</summary>
        public bool TryAcceptFrame(bool hasPendingReadback)
        {
            isRequested = true;
            return Hands is { IsLoaded: true } || Light.IsReadyForFrame && !hasPendingReadback;
        }

        public ulong PushFrame(ReadOnlySpan<byte> rgba, int width, int height, in Shot shot, TrackingState tracking)
        {
            if (Hands == null) return Light.Outbox.PushFrame(rgba, width, height, shot, tracking);
            if (Light.IsReadyForFrame && Math.Abs(shot.TimeS - lastLightFrameS) >= FramePusher.LightIntervalS)
            {
                Light.Outbox.PushFrame(rgba, width, height, shot, tracking);
                lastLightFrameS = shot.TimeS;
            }
            return Hands.Outbox.PushFrame(rgba, width, height, shot, tracking);
        }

        public void RestoreRoom(byte[] room)
        {
            isRequested = true;
            Light.RestoreRoom(room);
        }

        public void Recentre()
        {
            Light.Outbox.Recentre();
            Hands?.Outbox.Recentre();
        }

        /// <summary>Call on every frame.</summary>
        public void Update(InGameSettings settings)
        {
            Light.CpuBudget = settings.cpuBudget;
            if (isRequested && !hasStarted && loadError == null) StartWhenLoaded();
            if (Light.HasReadFiles && (Hands == null || Hands.HasReadFiles)) loader.Dispose();
        }

        public void Dispose()
        {
            Light.Dispose();
            Hands?.Dispose();
            loader?.Dispose();
        }

        void StartWhenLoaded()
        {
            try { loader ??= new GraphLoader(includesSteps: false); }
            catch (InvalidDataException error) { loadError = "The in-game estimator cannot start. " + error.Message; }
            hasStarted = loader != null && loader.TryFinishLoading();
            if (!hasStarted) return;
            Light.Start(loader.Files);
            Hands?.Start(loader.Files);
        }
    }
}
