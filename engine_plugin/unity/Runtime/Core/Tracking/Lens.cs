using System;
using System.Numerics;

namespace Roomlight.Core
{
    /// <summary>Pinhole intrinsics, in pixels from the image's top left corner.</summary>
    public readonly struct Lens
    {
        public readonly int Width, Height;
        public readonly Vector2 FocalLength, PrincipalPoint;

        public Lens(int width, int height, Vector2 focalLength, Vector2 principalPoint) =>
            (Width, Height, FocalLength, PrincipalPoint) = (width, height, focalLength, principalPoint);

        public static Lens FromFieldOfView(int width, int height, float horizontalFovDeg)
        {
            float focal = width / 2f / MathF.Tan(horizontalFovDeg * MathF.PI / 360);
            return new Lens(width, height, new Vector2(focal), new Vector2(width, height) / 2);
        }

        /// <summary>
        /// Converts Meta's intrinsics, which are in sensor pixels from the bottom left. The image is the largest
        /// centred crop of the sensor with the image's aspect ratio.
        /// </summary>
        public static Lens FromSensor(int width, int height, Vector2 sensorSize, Vector2 focal, Vector2 principalPoint)
        {
            float scale = Math.Max(width / sensorSize.X, height / sensorSize.Y);
            Vector2 offCentre = (principalPoint - sensorSize / 2) * scale;
            return new Lens(
                width, height, focal * scale, new Vector2(width / 2f + offCentre.X, height / 2f - offCentre.Y));
        }

        internal void Write(Wire.Intrinsics intrinsics) =>
            (intrinsics.Width, intrinsics.Height, intrinsics.Fx, intrinsics.Fy, intrinsics.Cx, intrinsics.Cy) =
                ((uint)Width, (uint)Height, FocalLength.X, FocalLength.Y, PrincipalPoint.X, PrincipalPoint.Y);
    }
}
