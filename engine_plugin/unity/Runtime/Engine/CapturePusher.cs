using System;
using System.IO;
using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Plays a capture directory once, as the camera. Playback waits for the estimator, so a slow machine sees the
    /// same frames as a fast one.
    /// </summary>
    [AddComponentMenu("roomlight/Capture Pusher")]
    public sealed class CapturePusher : FramePusher
    {
        [Tooltip("Written by `roomlight record`. In the editor, a relative path starts at the project.")]
        public string directory = "";

        [NonSerialized] CaptureFrame[] frames; // A script reload would turn null into an empty array.
        Texture2D image;
        int frameIndex, decodedIndex;
        double clockOffsetS;

        /// <summary>Whether every frame has been played, or an error has ended the playback.</summary>
        public bool IsFinished => frames != null && frameIndex >= frames.Length;

        protected override string AndroidPermission => null;

        void Update()
        {
            if (IsFinished || !CanUseCamera()) return;
            try
            {
                if (frames == null) OpenCapture();
                PushDueFrame();
            }
            catch (Exception error) when (
                error is IOException || error is InvalidDataException || error is ArgumentException
                || error is UnauthorizedAccessException)
            {
                frames = Array.Empty<CaptureFrame>();
                ReportProblem($"The capture \"{directory}\" cannot be played. {error.Message}");
            }
        }

        void OnDisable()
        {
            TransientObjects.Destroy(image);
            (frames, image) = (null, null);
        }

        void OpenCapture()
        {
            string json = File.ReadAllText(Path.Combine(directory, CaptureFile.FileName));
            var file = JsonUtility.FromJson<CaptureFile>(CaptureFile.FlattenMatrices(json)) ?? new CaptureFile();
            file.Validate();
            (frames, frameIndex, decodedIndex, clockOffsetS) = (file.frames, 0, -1, Clock.Now - file.frames[0].time);
            image = TransientObjects.MarkTransient(new Texture2D(2, 2, TextureFormat.RGBA32, false, false));
        }

        void PushDueFrame()
        {
            CaptureFrame frame = frames[frameIndex];
            Shot shot = frame.CreateShot(clockOffsetS + frame.time);
            if (shot.TimeS > Clock.Now) return;
            if (decodedIndex != frameIndex)
            {
                if (!image.LoadImage(File.ReadAllBytes(Path.Combine(directory, frame.file_path))))
                    throw new InvalidDataException($"{frame.file_path} is not a JPEG or PNG image.");
                if (decodedIndex >= 0 && frames[decodedIndex].tracking_space != frame.tracking_space)
                    RoomLight.Active.Recentre();
                decodedIndex = frameIndex;
            }
            if (!PushIfDue(image, shot)) return;
            while (frameIndex < frames.Length && !IsDue(clockOffsetS + frames[frameIndex].time)) frameIndex++;
        }
    }
}
