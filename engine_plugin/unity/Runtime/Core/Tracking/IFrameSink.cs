using System;

namespace Roomlight.Core
{
    interface IFrameSink
    {
        /// <param name="rgba">sRGB, four bytes per pixel, bottom row first, as in Unity's textures.</param>
        /// <param name="tracking">The hands at the time of capture, if known.</param>
        /// <returns>The frame id, which its cut-out repeats.</returns>
        ulong PushFrame(ReadOnlySpan<byte> rgba, int width, int height, in Shot shot, TrackingState tracking);
    }
}
