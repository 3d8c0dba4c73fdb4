using System;
using System.Numerics;

namespace Roomlight.Core
{
    /// <summary>A ring buffer of recent tracking states, since a camera image arrives after its capture time.</summary>
    public sealed class TrackingHistory
    {
        const double AngularSpeedWindowS = 0.03;

        readonly TrackingState[] ringBuffer = new TrackingState[64];
        readonly TrackingState before = new TrackingState(), after = new TrackingState();
        int nextIndex, count;

        public TrackingHistory()
        {
            for (int i = 0; i < ringBuffer.Length; i++) ringBuffer[i] = new TrackingState();
        }

        internal void Add(TrackingState tracking)
        {
            ringBuffer[nextIndex].CopyFrom(tracking);
            nextIndex = (nextIndex + 1) % ringBuffer.Length;
            count = Math.Min(count + 1, ringBuffer.Length);
        }

        internal void Clear() => count = 0;

        /// <summary>
        /// False for a time before the oldest state. A time after the latest state returns that state.
        /// </summary>
        public bool TryGet(double timeS, TrackingState destination)
        {
            for (int age = 0; age < count; age++)
            {
                TrackingState earlier = GetByAge(age), later = GetByAge(Math.Max(age - 1, 0));
                if (earlier.TimeS > timeS) continue;
                double weight = age == 0 ? 0 : (timeS - earlier.TimeS) / (later.TimeS - earlier.TimeS);
                destination.Blend(earlier, later, (float)weight);
                return true;
            }
            return false;
        }

        /// <summary>The head's angular speed in degrees per second; 0 when unknown.</summary>
        public float GetAngularSpeedDegS(double timeS)
        {
            if (!TryGet(timeS - AngularSpeedWindowS, before) || !TryGet(timeS, after) || after.TimeS <= before.TimeS)
                return 0;
            if (!(before.Head is RigidPose a && after.Head is RigidPose b)) return 0;
            float halfAngle = MathF.Acos(Math.Min(1, Math.Abs(Quaternion.Dot(a.Rotation, b.Rotation))));
            return (float)(halfAngle * 360 / Math.PI / (after.TimeS - before.TimeS));
        }

        TrackingState GetByAge(int age) => ringBuffer[(nextIndex - 1 - age + ringBuffer.Length) % ringBuffer.Length];
    }
}
