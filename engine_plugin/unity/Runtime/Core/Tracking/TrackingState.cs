using System.Numerics;
using Roomlight.Wire;

namespace Roomlight.Core
{
    public sealed class HandState
    {
        public const int JointCount = 26;

        /// <summary>In OpenXR's order: the palm, the wrist, then the fingers.</summary>
        public readonly Vector3[] Joints = new Vector3[JointCount];
        public bool IsTracked;
    }

    /// <summary>The head and hands at one moment, in the tracking space.</summary>
    public sealed class TrackingState
    {
        public readonly HandState Left = new HandState(), Right = new HandState();
        public double TimeS;

        /// <summary>Null while tracking is lost.</summary>
        public RigidPose? Head;

        /// <summary>Whether hand tracking is active. If so, the sidecar treats an untracked hand as absent.</summary>
        public bool TracksHands;

        internal void CopyFrom(TrackingState other) => Blend(other, other, 0);

        internal void Blend(TrackingState earlier, TrackingState later, float weight)
        {
            TrackingState nearer = weight < 0.5f ? earlier : later;
            (TimeS, TracksHands) = (earlier.TimeS + weight * (later.TimeS - earlier.TimeS), nearer.TracksHands);
            Head = earlier.Head is RigidPose a && later.Head is RigidPose b
                ? new RigidPose(
                    Vector3.Lerp(a.Position, b.Position, weight), Quaternion.Slerp(a.Rotation, b.Rotation, weight))
                : (RigidPose?)null;
            Blend(Left, earlier.Left, later.Left, weight);
            Blend(Right, earlier.Right, later.Right, weight);
        }

        internal Vector3? GetPalmPosition(Side side)
        {
            HandState hand = side == Side.Left ? Left : side == Side.Right ? Right : null;
            return TracksHands && hand != null && hand.IsTracked ? hand.Joints[0] : (Vector3?)null;
        }

        internal void Write(Tracking message, double clockOffsetS)
        {
            message.TimeS = TimeS + clockOffsetS;
            if (Head is RigidPose head) Axes.ToWire(head, message.EditHeadToWorld());
            WriteHands(message.Hands);
        }

        internal void WriteHands(Repeated<HandJoints> hands)
        {
            if (!TracksHands) return;
            Write(Left, Side.Left, hands.Add());
            Write(Right, Side.Right, hands.Add());
        }

        static void Write(HandState hand, Side side, HandJoints destination)
        {
            destination.Side = side;
            if (!hand.IsTracked) return;
            foreach (Vector3 joint in hand.Joints) Axes.ToWire(joint, destination.Positions);
        }

        static void Blend(HandState destination, HandState earlier, HandState later, float weight)
        {
            if (!earlier.IsTracked || !later.IsTracked) earlier = later = weight < 0.5f ? earlier : later;
            destination.IsTracked = earlier.IsTracked;
            for (int i = 0; i < destination.Joints.Length; i++)
                destination.Joints[i] = Vector3.Lerp(earlier.Joints[i], later.Joints[i], weight);
        }
    }
}
