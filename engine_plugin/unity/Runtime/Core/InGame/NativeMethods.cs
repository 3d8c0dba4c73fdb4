using System;
using System.Runtime.InteropServices;

namespace Roomlight.Core
{
    /// <summary>RlFrame of roomlight.h.</summary>
    [StructLayout(LayoutKind.Sequential)]
    unsafe struct NativeFrame
    {
        public byte* Rgba;
        public ushort* DepthMm;
        public float* Pose, LeftJoints, RightJoints;
        public double TimeS;
        public int Width, Height, DepthWidth, DepthHeight;
        public float Fx, Fy, Cx, Cy, Exposure, CpuBudget;
    }

    /// <summary>The functions of roomlight.h, which documents them. An IntPtr result is an error message.</summary>
    static unsafe class NativeMethods
    {
        public const int ManifestVersion = 1, RoomScope = -1, MaxPointCount = 64;

        // Not "roomlight", which on Windows would name the managed assembly Roomlight.dll.
        const string Library = "roomlight_native";

        [DllImport(Library)]
        public static extern IntPtr rl_load_runtime(byte* path);

        [DllImport(Library)]
        public static extern IntPtr rl_create_estimator();

        [DllImport(Library)]
        public static extern void rl_destroy_estimator(IntPtr estimator);

        [DllImport(Library)]
        public static extern IntPtr rl_load_graph(
            IntPtr estimator, string name, byte* model, int modelSize, string dataName, byte* data, int dataSize);

        [DllImport(Library)]
        public static extern void rl_get_image_size(IntPtr estimator, int* width, int* height);

        [DllImport(Library)]
        public static extern IntPtr rl_estimate_light(IntPtr estimator, NativeFrame* frame);

        [DllImport(Library)]
        public static extern IntPtr rl_estimate_hands(IntPtr estimator, NativeFrame* frame);

        [DllImport(Library)]
        public static extern float* rl_get_tensor(IntPtr estimator, int scope, string name, int* count);

        [DllImport(Library)]
        public static extern int rl_get_shape_id(IntPtr estimator);

        [DllImport(Library)]
        public static extern IntPtr rl_set_points(IntPtr estimator, int* ids, float* positions, int count);

        [DllImport(Library)]
        public static extern IntPtr rl_recentre(IntPtr estimator, float* oldToNew);

        [DllImport(Library)]
        public static extern IntPtr rl_save_room(IntPtr estimator, byte** bytes, int* size);

        [DllImport(Library)]
        public static extern IntPtr rl_restore_room(IntPtr estimator, byte* bytes, int size);

        [DllImport(Library)]
        public static extern IntPtr rl_check_step(
            IntPtr estimator, string name, byte* step, int stepSize, float* error, float* timeS);
    }
}
