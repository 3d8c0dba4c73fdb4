using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Pushes any texture as the camera's image, such as a Video Player's Render Texture.</summary>
    [AddComponentMenu("roomlight/Texture Pusher")]
    public sealed class TexturePusher : FramePusher
    {
        public Texture texture;

        [Range(20, 150)] public float horizontalFovDeg = 80;

        [Tooltip("Its local pose is the camera's pose in the tracking space. Empty leaves the frames without a pose.")]
        public Transform cameraPose;

        protected override string AndroidPermission => null;

        void Update()
        {
            if (texture == null || !CanUseCamera()) return;
            var shot = new Shot
            {
                TimeS = Clock.Now, Lens = Lens.FromFieldOfView(texture.width, texture.height, horizontalFovDeg),
            };
            if (cameraPose != null) shot.Camera = new Pose(cameraPose.localPosition, cameraPose.localRotation).ToCore();
            PushIfDue(texture, shot);
        }
    }
}
