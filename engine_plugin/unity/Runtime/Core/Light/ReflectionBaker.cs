using System;
using System.Numerics;
using System.Threading;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Renders reflection cubemaps on a background thread, only while the lighting changes.</summary>
    sealed class ReflectionBaker : IDisposable
    {
        const float SettleTimeConstants = 5;
        const float UnchangedRotationDot = 0.99999f, SnapRotationDot = 0.999f; // 0.5° and 5°.

        public readonly LatestValueQueue<CubeFaces> Baked = new LatestValueQueue<CubeFaces>(() => new CubeFaces());

        readonly LatestValueQueue<BakeRequest> requests = new LatestValueQueue<BakeRequest>(() => new BakeRequest());
        readonly AutoResetEvent wakeSignal = new AutoResetEvent(false);
        readonly Thread thread;
        CubemapRenderer renderer;
        bool blocksForNextBake;
        volatile bool isStopped;

        // The inputs of the previous request.
        (Panorama panorama, int panoramaVersion, int lesser, bool key) source;
        Vector4 tint;
        Quaternion rotation;
        double requestedS = double.NegativeInfinity, settleTimeS;
        bool isSettled;

        /// <param name="blocksForFirstBake">The first <see cref="Update"/> bakes on the calling thread.</param>
        public ReflectionBaker(bool blocksForFirstBake = false)
        {
            blocksForNextBake = blocksForFirstBake;
            thread = new Thread(BakeUntilStopped) { Name = "roomlight cube", IsBackground = true };
            thread.Start();
        }

        /// <summary>Call on every frame.</summary>
        /// <param name="panoramaVersion">Changes whenever the panoramas do.</param>
        public void Update(
            Panoramas panoramas, int panoramaVersion, LightPlan plan, in LightRules rules, Quaternion toWorld,
            double nowS)
        {
            float rotationDot = Math.Abs(Quaternion.Dot(rotation, toWorld));
            bool isSnap = rotationDot < SnapRotationDot;
            if (!isSnap && nowS - requestedS < rules.ReflectionIntervalS) return;

            Panorama panorama = plan.UsesWhole ? panoramas.Whole : panoramas.Remainder;
            var targetTint = new Vector4(plan.Gain * rules.ReflectionScale, plan.Fill);
            bool hasChanged = source != (panorama, panoramaVersion, rules.Lesser, rules.Key)
                || rotationDot < UnchangedRotationDot || (targetTint - tint).Length() > 0.01f * tint.Length();
            if (hasChanged) (tint, settleTimeS) = (targetTint, nowS + SettleTimeConstants * rules.SmoothingTimeS);
            else if (isSettled) return;
            isSettled = nowS >= settleTimeS;

            BakeRequest request = requests.WriteBuffer;
            (request.Panorama.Width, request.Panorama.Height) = (panorama.Width, panorama.Height);
            request.Panorama.Rgb9e5.Set(panorama.Rgb9e5.Span);
            (request.ToWorld, request.Gain, request.Fill) = (toWorld, plan.Gain * rules.ReflectionScale, plan.Fill);
            for (int i = 0; i < request.Lamps.Length; i++)
            {
                request.Lamps[i] = plan.Folded[i];
                request.Lamps[i].Color *= rules.ReflectionScale;
            }
            request.BlendWeight =
                isSnap || isSettled ? 1 : rules.GetSmoothingWeight(Math.Max(rules.ReflectionIntervalS, 0.02));
            (source, rotation, requestedS) = ((panorama, panoramaVersion, rules.Lesser, rules.Key), toWorld, nowS);
            requests.Publish();
            if (blocksForNextBake) BakeLatestRequest();
            else wakeSignal.Set();
            blocksForNextBake = false;
        }

        public void Dispose()
        {
            isStopped = true;
            wakeSignal.Set();
            thread.Join();
        }

        void BakeUntilStopped()
        {
            while (wakeSignal.WaitOne() && !isStopped) BakeLatestRequest();
        }

        void BakeLatestRequest()
        {
            if (!requests.TryTake()) return;
            (renderer ??= new CubemapRenderer()).Render(requests.ReadBuffer, Baked.WriteBuffer);
            Baked.Publish();
        }
    }
}
