using System.Runtime.InteropServices;

namespace UnityEngine
{
    /// <summary>Not part of Unity: the calling thread's CPU time on Linux, without the simulated GPU work.</summary>
    public static class CpuClock
    {
        const int ThreadClockId = 3;

        public static double ExcludedMs;

        public static unsafe double ReadMs()
        {
            long* time = stackalloc long[2];
            clock_gettime(ThreadClockId, time);
            return time[0] * 1e3 + time[1] / 1e6 - ExcludedMs;
        }

        [DllImport("libc")]
        static extern unsafe int clock_gettime(int clockId, long* secondsAndNanoseconds);
    }
}
