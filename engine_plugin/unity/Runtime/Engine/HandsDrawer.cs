using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.Rendering;

namespace Roomlight
{
    using Roomlight.Core;
    using Roomlight.Wire;

    /// <summary>Draws a cut-out's patches as depth-tested meshes.</summary>
    sealed class HandsDrawer : IDisposable
    {
        static readonly int AlphaId = Shader.PropertyToID("_Alpha");
        static readonly int ColorTextureId = Shader.PropertyToID("_ColorTexture");
        static readonly int WindowId = Shader.PropertyToID("_Window"), EyeId = Shader.PropertyToID("_Eye");
        static readonly int OpacityId = Shader.PropertyToID("_Opacity"), BlendId = Shader.PropertyToID("_SourceBlend");
        static readonly int TangentsId = Shader.PropertyToID("_Tangents");
        static readonly int HasLogitsId = Shader.PropertyToID("_HasLogits");
        static readonly int CoefficientsId = Shader.PropertyToID("_Coefficients");
        static readonly int[] Triangles = HandQuad.CreateTriangles();

        readonly Material material =
            TransientObjects.MarkTransient(new Material(Resources.Load<Shader>("RoomlightHands")));
        readonly MaterialPropertyBlock properties = new MaterialPropertyBlock();
        readonly List<Texture2D> textures = new List<Texture2D>(); // For each patch, its alpha and then its colour.
        readonly List<bool> decoded = new List<bool>();
        readonly List<Texture2D> maps = new List<Texture2D>(); // The coefficients, and then each patch's logits.
        readonly List<Mesh> meshes = new List<Mesh>();
        readonly Vector3[] vertices = new Vector3[HandQuad.VertexCount * HandQuad.VertexCount];
        bool hasLogits;
        double arrivalTimeS;

        /// <summary>Null before the first.</summary>
        public HandCutout Cutout { get; private set; }

        public void SetCutout(HandCutout cutout, HandsMode mode, double nowS)
        {
            (Cutout, arrivalTimeS, hasLogits) = (cutout, nowS, false);
            decoded.Clear();
            for (int i = 0; i < cutout.Patches.Count; i++)
            {
                decoded.Add(TryDecode(2 * i, cutout.Patches[i].AlphaPng));
                decoded.Add(mode == HandsMode.CameraPixels && TryDecode(2 * i + 1, cutout.Patches[i].ColorJpeg));
            }
        }

        /// <summary>The frame's image must be among the pushed frames, since it refines the outline.</summary>
        public void SetGraphCutout(GraphCutout graphCutout, double nowS)
        {
            (Cutout, arrivalTimeS, hasLogits) = (graphCutout.Cutout, nowS, true);
            if (Cutout.Patches.Count > 0) UploadMap(0, graphCutout.Coefficients, TextureFormat.RGBAFloat);
            for (int i = 0; i < Cutout.Patches.Count; i++)
                UploadMap(1 + i, graphCutout.Logits[i], TextureFormat.RFloat);
        }

        public void Draw(HandsMode mode, FrameReadback pushedFrames, TrackingState tracking,
            in SpaceTransform spaceToWorld, int layer, double nowS)
        {
            float opacity = HandQuad.GetOpacity(nowS - arrivalTimeS);
            bool isHole = mode == HandsMode.PassthroughHole;
            material.SetFloat(BlendId, (float)(isHole ? BlendMode.Zero : BlendMode.One));
            for (int i = 0; opacity > 0 && i < Cutout.Patches.Count; i++)
            {
                bool hasColor = !hasLogits && decoded[2 * i + 1];
                Texture colorTexture = isHole && !hasLogits ? Texture2D.blackTexture
                    : hasColor ? textures[2 * i + 1] : pushedFrames.FindTexture(Cutout.Frame.Id);
                if (!(hasLogits || decoded[2 * i]) || colorTexture == null) continue;
                var quad = new HandQuad(Cutout.Patches[i], tracking);
                properties.SetTexture(AlphaId, hasLogits ? maps[1 + i] : textures[2 * i]);
                properties.SetTexture(CoefficientsId, hasLogits ? maps[0] : Texture2D.blackTexture);
                properties.SetFloat(HasLogitsId, hasLogits ? 1 : 0);
                properties.SetTexture(ColorTextureId, colorTexture);
                properties.SetVector(WindowId, hasColor ? new Vector4(1, 1, 0, 0) : ToUnity(quad.Window));
                properties.SetVector(TangentsId, ToUnity(quad.Tangents));
                properties.SetFloat(EyeId, (float)Cutout.Patches[i].Eye);
                properties.SetFloat(OpacityId, opacity);
                Matrix4x4 toWorld = spaceToWorld.ToWorld * Matrix4x4.TRS(
                    quad.Camera.Position.ToUnity(), quad.Camera.Rotation.ToUnity(), new Vector3(1, 1, 1));
                Graphics.DrawMesh(UpdateMesh(i, quad), toWorld, material, layer, null, 0, properties, false, false);
            }
        }

        public void Dispose()
        {
            textures.ForEach(TransientObjects.Destroy);
            maps.ForEach(TransientObjects.Destroy);
            meshes.ForEach(TransientObjects.Destroy);
            TransientObjects.Destroy(material);
        }

        static Vector4 ToUnity(System.Numerics.Vector4 v) => new Vector4(v.X, v.Y, v.Z, v.W);

        Mesh UpdateMesh(int index, in HandQuad quad)
        {
            while (meshes.Count <= index)
                meshes.Add(TransientObjects.MarkTransient(new Mesh { vertices = vertices, triangles = Triangles }));
            for (int i = 0; i < vertices.Length; i++) vertices[i] = quad.GetVertex(i).ToUnity();
            meshes[index].vertices = vertices;
            meshes[index].RecalculateBounds();
            return meshes[index];
        }

        void UploadMap(int index, float[] values, TextureFormat format)
        {
            if (maps.Count == index)
                maps.Add(TransientObjects.MarkTransient(
                    new Texture2D(GraphCutout.MapWidth, GraphCutout.MapHeight, format, false, true)
                        { wrapMode = TextureWrapMode.Clamp }));
            maps[index].SetPixelData(values, 0);
            maps[index].Apply(false);
        }

        bool TryDecode(int index, ByteBuffer file)
        {
            while (textures.Count <= index)
            {
                bool linear = textures.Count % 2 == 0;
                textures.Add(TransientObjects.MarkTransient(
                    new Texture2D(2, 2, TextureFormat.RGBA32, false, linear) { wrapMode = TextureWrapMode.Clamp }));
            }
            // PNG and JPEG have end markers, so passing the whole storage is safe and avoids a copy.
            return file.Length > 0 && textures[index].LoadImage(file.Storage);
        }
    }
}
