using UnityEngine;

namespace Roomlight.Sample
{
    using Roomlight.Core;

    /// <summary>
    /// Places two spheres in front of the sidecar's camera, and follows its pose. Created in code to support any
    /// pipeline.
    /// </summary>
    public sealed class LitRoom : MonoBehaviour
    {
        public RoomLight room;
        public Shader shadowCatcher;
        bool isPlaced;

        void Start()
        {
            AddPrimitive(PrimitiveType.Sphere, new Vector3(-0.08f, 0.06f, 0), 0.12f).material.color = Color.white;
            Material mirror = AddPrimitive(PrimitiveType.Sphere, new Vector3(0.08f, 0.06f, 0), 0.12f).material;
            mirror.color = Color.white;
            foreach (string property in new[] { "_Metallic", "_Smoothness", "_Glossiness" })
                mirror.SetFloat(property, 1);
            AddPrimitive(PrimitiveType.Plane, Vector3.zero, 0.1f).material = new Material(shadowCatcher);
        }

        void Update()
        {
            Wire.HandCutout cutout = room.Cutout;
            if (cutout == null) return;
            Camera mainCamera = Camera.main;
            RigidPose pose = Axes.FromWire(cutout.Frame.CameraToWorld);
            (mainCamera.transform.position, mainCamera.transform.rotation) =
                (pose.Position.ToUnity(), pose.Rotation.ToUnity());
            if (cutout.Patches.Count > 0)
            {
                Wire.Intrinsics lens = cutout.Patches[0].Intrinsics;
                mainCamera.fieldOfView = 2 * Mathf.Rad2Deg * Mathf.Atan(lens.Height / 2f / lens.Fy);
            }
            if (!isPlaced)
                transform.position =
                    mainCamera.transform.position + mainCamera.transform.rotation * new Vector3(0, -0.1f, 0.7f);
            isPlaced = true;
        }

        Renderer AddPrimitive(PrimitiveType shape, Vector3 position, float size)
        {
            GameObject primitive = GameObject.CreatePrimitive(shape);
            primitive.transform.SetParent(transform, false);
            (primitive.transform.localPosition, primitive.transform.localScale) =
                (position, new Vector3(size, size, size));
            return primitive.GetComponent<Renderer>();
        }
    }
}
