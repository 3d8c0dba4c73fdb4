using System;
using System.IO;
using System.Numerics;
using System.Runtime.InteropServices;
using Roomlight.Wire;

namespace Roomlight.Core
{
    using static NativeMethods;

    /// <summary>
    /// One estimator of the native library, for one thread at a time. Arguments are in Unity's axes, and tensors in
    /// the wire's. The library's errors are thrown as <see cref="InvalidDataException"/>.
    /// </summary>
    sealed unsafe class NativeEstimator : IDisposable
    {
        readonly ByteBuffer topDownRgba = new ByteBuffer();
        IntPtr handle;

        public NativeEstimator()
        {
            try { CheckResult(rl_load_runtime(null)); }
            catch (Exception error) when (error is DllNotFoundException || error is EntryPointNotFoundException)
            {
                throw new InvalidDataException(
                    $"The native library for this platform is missing or outdated. {GraphFiles.InstallHint}");
            }
            handle = rl_create_estimator();
        }

        /// <summary>0 while there is no lighting. Otherwise it changes whenever the panoramas do.</summary>
        public int ShapeId => rl_get_shape_id(handle);

        public void LoadGraph(GraphEntry graph, GraphFiles files)
        {
            bool hasData = !string.IsNullOrEmpty(graph.data_file);
            ReadOnlySpan<byte> model = files.ReadVerified(graph.file, graph.sha256);
            ReadOnlySpan<byte> data = hasData ? files.ReadVerified(graph.data_file, graph.data_sha256) : default;
            fixed (byte* modelStart = model, dataStart = data)
                CheckResult(rl_load_graph(
                    handle, graph.name, modelStart, model.Length, hasData ? graph.data_file : null, dataStart,
                    data.Length));
        }

        public (int width, int height) GetImageSize()
        {
            int width, height;
            rl_get_image_size(handle, &width, &height);
            return (width, height);
        }

        public void EstimateLight(PendingFrame frame, float cpuBudget) => Estimate(frame, cpuBudget, false);

        public void EstimateHands(PendingFrame frame) => Estimate(frame, 0, true);

        /// <summary>Empty if no graph has written it. Valid until the next call that changes the state.</summary>
        public ReadOnlySpan<float> GetTensor(string name, int scope = RoomScope)
        {
            int count;
            float* values = rl_get_tensor(handle, scope, name, &count);
            return values == null ? default : new ReadOnlySpan<float>(values, count);
        }

        /// <summary>One element of a tensor. A tensor that no graph has written counts as zeros.</summary>
        public float GetValue(string name, int index = 0, int scope = RoomScope)
        {
            ReadOnlySpan<float> values = GetTensor(name, scope);
            return values.IsEmpty ? 0 : values[index];
        }

        public void SetPoints(ReadOnlySpan<int> ids, ReadOnlySpan<Vector3> positions)
        {
            Vector3* flipped = stackalloc Vector3[MaxPointCount];
            fixed (int* idStart = ids)
                CheckResult(rl_set_points(handle, idStart, FlipPoints(positions, flipped), ids.Length));
        }

        public void ResetState() => CheckResult(rl_recentre(handle, null));

        public byte[] SaveRoom()
        {
            byte* bytes;
            int size;
            CheckResult(rl_save_room(handle, &bytes, &size));
            return new ReadOnlySpan<byte>(bytes, size).ToArray();
        }

        public void RestoreRoom(byte[] room)
        {
            fixed (byte* start = room) CheckResult(rl_restore_room(handle, start, room.Length));
        }

        public (float error, float timeS) CheckStep(string graphName, byte[] step)
        {
            float error, timeS;
            fixed (byte* start = step)
                CheckResult(rl_check_step(handle, graphName, start, step.Length, &error, &timeS));
            return (error, timeS);
        }

        public void Dispose()
        {
            if (handle != IntPtr.Zero) rl_destroy_estimator(handle);
            handle = IntPtr.Zero;
        }

        void Estimate(PendingFrame frame, float cpuBudget, bool isHandsOnly)
        {
            Shot shot = frame.Shot;
            Lens lens = shot.Lens.Value;
            TrackingState tracking = frame.Tracking;
            float* pose = stackalloc float[12];
            Vector3* left = stackalloc Vector3[HandState.JointCount], right = stackalloc Vector3[HandState.JointCount];
            frame.CopyTopDown(topDownRgba);
            fixed (byte* rgba = topDownRgba.Storage)
            {
                var input = new NativeFrame
                {
                    Rgba = rgba, Width = frame.Width, Height = frame.Height, TimeS = shot.TimeS,
                    Pose = shot.Camera is RigidPose camera ? WriteTransform(camera, pose) : null,
                    LeftJoints = tracking.TracksHands && tracking.Left.IsTracked
                        ? FlipPoints(tracking.Left.Joints, left) : null,
                    RightJoints = tracking.TracksHands && tracking.Right.IsTracked
                        ? FlipPoints(tracking.Right.Joints, right) : null,
                    Fx = lens.FocalLength.X / lens.Width, Fy = lens.FocalLength.Y / lens.Height,
                    Cx = lens.PrincipalPoint.X / lens.Width, Cy = lens.PrincipalPoint.Y / lens.Height,
                    Exposure = shot.Exposure, CpuBudget = cpuBudget,
                };
                CheckResult(isHandsOnly ? rl_estimate_hands(handle, &input) : rl_estimate_light(handle, &input));
            }
        }

        /// <summary>The rotation in row-major order, then the translation. Returns the destination.</summary>
        static float* WriteTransform(RigidPose pose, float* destination)
        {
            // System.Numerics multiplies row vectors, so the inverse's rows are those of the column-vector matrix.
            var rotation = Matrix4x4.CreateFromQuaternion(Quaternion.Conjugate(Axes.Flip(pose.Rotation)));
            var rows = (Vector3*)destination;
            rows[0] = new Vector3(rotation.M11, rotation.M12, rotation.M13);
            rows[1] = new Vector3(rotation.M21, rotation.M22, rotation.M23);
            rows[2] = new Vector3(rotation.M31, rotation.M32, rotation.M33);
            rows[3] = Axes.Flip(pose.Position);
            return destination;
        }

        /// <summary>Returns the destination.</summary>
        static float* FlipPoints(ReadOnlySpan<Vector3> points, Vector3* destination)
        {
            for (int i = 0; i < points.Length; i++) destination[i] = Axes.Flip(points[i]);
            return (float*)destination;
        }

        static void CheckResult(IntPtr errorMessage)
        {
            if (errorMessage != IntPtr.Zero) throw new InvalidDataException(Marshal.PtrToStringUTF8(errorMessage));
        }
    }
}
