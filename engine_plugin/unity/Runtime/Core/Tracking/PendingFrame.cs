using System;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>A camera frame's capture time, intrinsics and pose.</summary>
    public struct Shot
    {
        /// <summary>The moment of capture, on <see cref="Clock.Now"/>.</summary>
        public double TimeS;

        /// <summary>May describe the image at another size. When null, it is 80° horizontally.</summary>
        public Lens? Lens;

        /// <summary>In the tracking space, at the moment of capture.</summary>
        public RigidPose? Camera;

        /// <summary>Exposure time multiplied by sensor gain, in any fixed unit; 0 if unknown.</summary>
        public float Exposure;
    }

    /// <summary>A frame that is queued for a sidecar or a worker.</summary>
    sealed class PendingFrame
    {
        readonly ByteBuffer rgba = new ByteBuffer();
        readonly TrackingState tracking = new TrackingState();
        ulong id;
        int width, height;
        Shot shot;

        public int Width => width;
        public int Height => height;
        public Shot Shot => shot;
        public TrackingState Tracking => tracking;

        public void Set(
            ulong id, ReadOnlySpan<byte> pixels, int width, int height, in Shot shot, TrackingState tracking)
        {
            if (width < 2 || height < 2 || (width | height) % 2 != 0 || 4L * width * height != pixels.Length)
                throw new ArgumentException(
                    $"{pixels.Length} bytes are not {width}x{height} RGBA pixels with even sides.");
            if (pixels.Length / 8 * 3 > GrpcCall.MaxMessageBytes)
                throw new ArgumentException($"{width}x{height} is too large a frame to send.");
            (this.id, this.width, this.height, this.shot) = (id, width, height, shot);
            rgba.Set(pixels);
            if (tracking != null) this.tracking.CopyFrom(tracking);
            else this.tracking.TracksHands = false;
        }

        public void Write(Frame frame)
        {
            (frame.Id, frame.CaptureTimeS, frame.Exposure) = (id, shot.TimeS, shot.Exposure);
            tracking.WriteHands(frame.Hands);
            View view = frame.Views.Add();
            (view.Encoding, view.Width, view.Height) = (Encoding.Ycbcr, (uint)width, (uint)height);
            ToYCbCr(view.Data.Extend(width * height), view.Chroma.Extend(width * height / 2));
            if (shot.Camera is RigidPose camera) Axes.ToWire(camera, view.EditCameraToWorld());
            shot.Lens?.Write(view.EditIntrinsics());
        }

        public void WriteInfo(FrameInfo info)
        {
            (info.Id, info.CaptureTimeS) = (id, shot.TimeS);
            info.Space = shot.Camera.HasValue ? Space.Stage : Space.Camera;
            if (shot.Camera is RigidPose camera) Axes.ToWire(camera, info.EditCameraToWorld());
        }

        /// <summary>Copies the RGBA pixels with the top row first.</summary>
        public void CopyTopDown(ByteBuffer destination)
        {
            destination.Clear();
            for (int row = height - 1; row >= 0; row--) destination.Append(rgba.Span.Slice(4 * width * row, 4 * width));
        }

        /// <summary>Full-range BT.601 in 16-bit fixed point, top row first: half the bytes of RGB.</summary>
        void ToYCbCr(Span<byte> luma, Span<byte> chroma)
        {
            byte[] pixels = rgba.Storage;
            for (int y = 0, chromaIndex = 0; y < height; y += 2)
                for (int x = 0; x < width; x += 2)
                {
                    int red = 0, green = 0, blue = 0;
                    for (int corner = 0; corner < 4; corner++)
                    {
                        int row = y + (corner >> 1), column = x + (corner & 1);
                        int offset = 4 * ((height - 1 - row) * width + column);
                        int r = pixels[offset], g = pixels[offset + 1], b = pixels[offset + 2];
                        luma[row * width + column] = (byte)((19595 * r + 38470 * g + 7471 * b + 32768) >> 16);
                        red += r;
                        green += g;
                        blue += b;
                    }
                    const int ChromaBias = (257 << 17) - 1;
                    chroma[chromaIndex++] = (byte)((ChromaBias - 11059 * red - 21709 * green + 32768 * blue) >> 18);
                    chroma[chromaIndex++] = (byte)((ChromaBias + 32768 * red - 27439 * green - 5329 * blue) >> 18);
                }
        }
    }
}
