using System;
using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Downscales camera images on the GPU and reads them back asynchronously. It retains the recent ones, because
    /// their cut-outs return without colour.
    /// </summary>
    sealed class FrameReadback : IDisposable
    {
        sealed class Slot
        {
            public readonly TrackingState Tracking = new TrackingState();
            public RenderTexture Texture;
            public AsyncGPUReadbackRequest Request;
            public Shot Shot;
            public ulong FrameId;
            public bool IsStale;
        }

        const int MaxPendingCount = 4;
        const float DefaultFieldOfViewDeg = 80;

        readonly Slot[] slots = Array.ConvertAll(new Slot[20], _ => new Slot());
        int startedCount, finishedCount;

        public bool HasPending => startedCount > finishedCount;

        public bool Start(
            Texture texture, int maxWidth, int maxHeight, bool isUpsideDown, in Shot shot, TrackingHistory history)
        {
            if (startedCount - finishedCount >= MaxPendingCount) return false;
            Slot slot = slots[startedCount++ % slots.Length];
            int width = Math.Max(2, Math.Min(maxWidth, texture.width) & ~1);
            int height = Math.Max(2, Math.Min(maxHeight, texture.height) & ~1);
            if (slot.Texture == null || slot.Texture.width != width || slot.Texture.height != height)
            {
                TransientObjects.Destroy(slot.Texture);
                slot.Texture = TransientObjects.MarkTransient(
                    new RenderTexture(width, height, 0, RenderTextureFormat.ARGB32, RenderTextureReadWrite.sRGB));
            }
            Downscale(texture, slot.Texture, isUpsideDown);
            slot.Request = AsyncGPUReadback.Request(slot.Texture, 0, TextureFormat.RGBA32);
            (slot.Shot, slot.FrameId, slot.IsStale) = (shot, 0, false);
            slot.Shot.Lens ??= Lens.FromFieldOfView(texture.width, texture.height, DefaultFieldOfViewDeg);
            if (!history.TryGet(shot.TimeS, slot.Tracking)) slot.Tracking.TracksHands = false;
            return true;
        }

        /// <summary>Call on every frame: a request's data is valid for only one.</summary>
        public void SendFinished(IFrameSink sink)
        {
            for (; finishedCount < startedCount && slots[finishedCount % slots.Length].Request.done; finishedCount++)
            {
                Slot slot = slots[finishedCount % slots.Length];
                if (slot.IsStale || slot.Request.hasError) continue;
                ReadOnlySpan<byte> rgba = slot.Request.GetData<byte>().AsReadOnlySpan();
                slot.FrameId = sink.PushFrame(rgba, slot.Texture.width, slot.Texture.height, slot.Shot, slot.Tracking);
            }
        }

        /// <summary>Drops the pending frames, whose poses are in the previous tracking space.</summary>
        public void DropPending()
        {
            foreach (Slot slot in slots) slot.IsStale = true;
        }

        /// <summary>Null once the frame's slot has been reused.</summary>
        public Texture FindTexture(ulong frameId)
        {
            foreach (Slot slot in slots)
                if (frameId != 0 && slot.FrameId == frameId) return slot.Texture;
            return null;
        }

        public void Dispose()
        {
            foreach (Slot slot in slots) TransientObjects.Destroy(slot.Texture);
        }

        /// <summary>A bilinear blit reads 2x2 texels, so each step at most halves the size and skips none.</summary>
        static void Downscale(Texture source, RenderTexture destination, bool flipVertically)
        {
            RenderTexture previousActive = RenderTexture.active;
            int width = source.width > 2 * destination.width ? (source.width + 1) / 2 : source.width;
            int height = source.height > 2 * destination.height ? (source.height + 1) / 2 : source.height;
            if (width < source.width || height < source.height)
            {
                RenderTexture halved = RenderTexture.GetTemporary(
                    width, height, 0, RenderTextureFormat.ARGB32, RenderTextureReadWrite.sRGB);
                halved.filterMode = FilterMode.Bilinear;
                Graphics.Blit(source, halved, new Vector2(1, 1), new Vector2(0, 0));
                Downscale(halved, destination, flipVertically);
                RenderTexture.active = previousActive;
                RenderTexture.ReleaseTemporary(halved);
                return;
            }
            Graphics.Blit(
                source, destination, new Vector2(1, flipVertically ? -1 : 1), new Vector2(0, flipVertically ? 1 : 0));
            RenderTexture.active = previousActive;
        }
    }
}
