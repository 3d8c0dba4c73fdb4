// Generated from protos/roomlight/v1/lighting.proto by `python -m protos.codegen`. Do not edit.

namespace Roomlight.Wire
{
    public static class Methods
    {
        public const string Subscribe = "/roomlight.v1.LightingService/Subscribe";
        public const string Push = "/roomlight.v1.LightingService/Push";
        public const string SyncClock = "/roomlight.v1.LightingService/SyncClock";
    }

    public enum Space
    {
        Camera = 0,
        Stage = 1,
    }

    public enum Eye
    {
        Both = 0,
        Left = 1,
        Right = 2,
    }

    public enum Side
    {
        Unknown = 0,
        Left = 1,
        Right = 2,
    }

    public enum Encoding
    {
        Jpeg = 0,
        Rgb8 = 1,
        Ycbcr = 2,
    }

    public sealed class Vec3 : IMessage
    {
        public float X;
        public float Y;
        public float Z;

        public void Clear()
        {
            X = default;
            Y = default;
            Z = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 13: X = reader.Float(); break;
                    case 21: Y = reader.Float(); break;
                    case 29: Z = reader.Float(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (X != default) writer.Float(13, X);
            if (Y != default) writer.Float(21, Y);
            if (Z != default) writer.Float(29, Z);
        }
    }

    public sealed class Quat : IMessage
    {
        public float X;
        public float Y;
        public float Z;
        public float W;

        public void Clear()
        {
            X = default;
            Y = default;
            Z = default;
            W = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 13: X = reader.Float(); break;
                    case 21: Y = reader.Float(); break;
                    case 29: Z = reader.Float(); break;
                    case 37: W = reader.Float(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (X != default) writer.Float(13, X);
            if (Y != default) writer.Float(21, Y);
            if (Z != default) writer.Float(29, Z);
            if (W != default) writer.Float(37, W);
        }
    }

    public sealed class Rgb : IMessage
    {
        public float R;
        public float G;
        public float B;

        public void Clear()
        {
            R = default;
            G = default;
            B = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 13: R = reader.Float(); break;
                    case 21: G = reader.Float(); break;
                    case 29: B = reader.Float(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (R != default) writer.Float(13, R);
            if (G != default) writer.Float(21, G);
            if (B != default) writer.Float(29, B);
        }
    }

    /// <summary>Local to world. A camera looks along its -Z, with +Y up.</summary>
    public sealed class Pose : IMessage
    {
        public Vec3 Position = new Vec3();
        public bool HasPosition;
        public Vec3 EditPosition() { HasPosition = true; return Position; }
        public Quat Rotation = new Quat();
        public bool HasRotation;
        public Quat EditRotation() { HasRotation = true; return Rotation; }

        public void Clear()
        {
            HasPosition = false; Position.Clear();
            HasRotation = false; Rotation.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: EditPosition().Merge(reader.Message()); break;
                    case 18: EditRotation().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (HasPosition) writer.Message(10, Position);
            if (HasRotation) writer.Message(18, Rotation);
        }
    }

    /// <summary>In pixels from the picture's top left corner: the first pixel's centre is (0.5, 0.5).</summary>
    public sealed class Intrinsics : IMessage
    {
        public uint Width;
        public uint Height;
        public float Fx;
        public float Fy;
        public float Cx;
        public float Cy;
        /// <summary>OpenCV's k1, k2, p1, p2, k3; or k1 to k4 when fisheye. Empty for a pinhole.</summary>
        public readonly System.Collections.Generic.List<float> Distortion = new System.Collections.Generic.List<float>();
        public bool Fisheye;

        public void Clear()
        {
            Width = default;
            Height = default;
            Fx = default;
            Fy = default;
            Cx = default;
            Cy = default;
            Distortion.Clear();
            Fisheye = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Width = reader.UInt32(); break;
                    case 16: Height = reader.UInt32(); break;
                    case 29: Fx = reader.Float(); break;
                    case 37: Fy = reader.Float(); break;
                    case 45: Cx = reader.Float(); break;
                    case 53: Cy = reader.Float(); break;
                    case 58: reader.AddFloats(Distortion); break;
                    case 61: Distortion.Add(reader.Float()); break;
                    case 64: Fisheye = reader.Bool(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Width != default) writer.UInt32(8, Width);
            if (Height != default) writer.UInt32(16, Height);
            if (Fx != default) writer.Float(29, Fx);
            if (Fy != default) writer.Float(37, Fy);
            if (Cx != default) writer.Float(45, Cx);
            if (Cy != default) writer.Float(53, Cy);
            if (Distortion.Count > 0) writer.Floats(58, Distortion);
            if (Fisheye != default) writer.Bool(64, Fisheye);
        }
    }

    /// <summary>The frame that an answer was made from.</summary>
    public sealed class FrameInfo : IMessage
    {
        /// <summary>A pushed frame's own id; otherwise a count.</summary>
        public ulong Id;
        public double CaptureTimeS;
        /// <summary>At the time of capture. Absent in SPACE_CAMERA.</summary>
        public Pose CameraToWorld = new Pose();
        public bool HasCameraToWorld;
        public Pose EditCameraToWorld() { HasCameraToWorld = true; return CameraToWorld; }
        public Space Space;

        public void Clear()
        {
            Id = default;
            CaptureTimeS = default;
            HasCameraToWorld = false; CameraToWorld.Clear();
            Space = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Id = reader.UInt64(); break;
                    case 17: CaptureTimeS = reader.Double(); break;
                    case 26: EditCameraToWorld().Merge(reader.Message()); break;
                    case 32: Space = (Space)reader.UInt32(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Id != default) writer.UInt64(8, Id);
            if (CaptureTimeS != default) writer.Double(17, CaptureTimeS);
            if (HasCameraToWorld) writer.Message(26, CameraToWorld);
            if (Space != default) writer.UInt32(32, (uint)Space);
        }
    }

    /// <summary>An empty request asks for everything on the default stream.</summary>
    public sealed class SubscribeRequest : IMessage
    {
        /// <summary>One headset, with a pipeline of its own. Empty names the default stream.</summary>
        public string Stream = "";
        string lastStream = "";
        /// <summary>Who is asking, for people to read: "Godot 4.6, My Game".</summary>
        public string ClientName = "";
        string lastClientName = "";
        /// <summary>Random for each run. Cut-outs of frames pushed with the same id come without colour.</summary>
        public string ClientId = "";
        string lastClientId = "";
        public uint ProtocolVersion;
        public bool SkipLighting;
        public bool SkipHands;
        public bool SkipPanoramas;

        public void Clear()
        {
            Stream = "";
            ClientName = "";
            ClientId = "";
            ProtocolVersion = default;
            SkipLighting = default;
            SkipHands = default;
            SkipPanoramas = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: Stream = lastStream = reader.String(lastStream); break;
                    case 18: ClientName = lastClientName = reader.String(lastClientName); break;
                    case 26: ClientId = lastClientId = reader.String(lastClientId); break;
                    case 32: ProtocolVersion = reader.UInt32(); break;
                    case 40: SkipLighting = reader.Bool(); break;
                    case 48: SkipHands = reader.Bool(); break;
                    case 56: SkipPanoramas = reader.Bool(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Stream.Length > 0) writer.String(10, Stream);
            if (ClientName.Length > 0) writer.String(18, ClientName);
            if (ClientId.Length > 0) writer.String(26, ClientId);
            if (ProtocolVersion != default) writer.UInt32(32, ProtocolVersion);
            if (SkipLighting != default) writer.Bool(40, SkipLighting);
            if (SkipHands != default) writer.Bool(48, SkipHands);
            if (SkipPanoramas != default) writer.Bool(56, SkipPanoramas);
        }
    }

    public sealed class Update : IMessage
    {
        public Greeting Greeting = new Greeting();
        public bool HasGreeting;
        public Greeting EditGreeting() { HasGreeting = true; return Greeting; }
        public Lighting Lighting = new Lighting();
        public bool HasLighting;
        public Lighting EditLighting() { HasLighting = true; return Lighting; }
        public HandCutout Hands = new HandCutout();
        public bool HasHands;
        public HandCutout EditHands() { HasHands = true; return Hands; }

        public void Clear()
        {
            HasGreeting = false; Greeting.Clear();
            HasLighting = false; Lighting.Clear();
            HasHands = false; Hands.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: EditGreeting().Merge(reader.Message()); break;
                    case 18: EditLighting().Merge(reader.Message()); break;
                    case 26: EditHands().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (HasGreeting) writer.Message(10, Greeting);
            if (HasLighting) writer.Message(18, Lighting);
            if (HasHands) writer.Message(26, Hands);
        }
    }

    public sealed class Greeting : IMessage
    {
        /// <summary>1 for this file.</summary>
        public uint ProtocolVersion;
        public string SidecarVersion = "";
        string lastSidecarVersion = "";
        public string Stream = "";
        string lastStream = "";
        /// <summary>The cues that run: "hands", "objects", "room", "scene".</summary>
        public readonly System.Collections.Generic.List<string> Cues = new System.Collections.Generic.List<string>();
        /// <summary>The stream has no source of its own and waits for frames.</summary>
        public bool WantsFrames;
        /// <summary>The sidecar owns the camera and needs the engine's head poses and joints.</summary>
        public bool WantsPoses;
        public uint MaxFramePixels;
        public uint MaxMessageBytes;

        public void Clear()
        {
            ProtocolVersion = default;
            SidecarVersion = "";
            Stream = "";
            Cues.Clear();
            WantsFrames = default;
            WantsPoses = default;
            MaxFramePixels = default;
            MaxMessageBytes = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: ProtocolVersion = reader.UInt32(); break;
                    case 18: SidecarVersion = lastSidecarVersion = reader.String(lastSidecarVersion); break;
                    case 26: Stream = lastStream = reader.String(lastStream); break;
                    case 34: reader.AddString(Cues); break;
                    case 40: WantsFrames = reader.Bool(); break;
                    case 48: WantsPoses = reader.Bool(); break;
                    case 56: MaxFramePixels = reader.UInt32(); break;
                    case 64: MaxMessageBytes = reader.UInt32(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (ProtocolVersion != default) writer.UInt32(8, ProtocolVersion);
            if (SidecarVersion.Length > 0) writer.String(18, SidecarVersion);
            if (Stream.Length > 0) writer.String(26, Stream);
            for (int i = 0; i < Cues.Count; i++) writer.String(34, Cues[i]);
            if (WantsFrames != default) writer.Bool(40, WantsFrames);
            if (WantsPoses != default) writer.Bool(48, WantsPoses);
            if (MaxFramePixels != default) writer.UInt32(56, MaxFramePixels);
            if (MaxMessageBytes != default) writer.UInt32(64, MaxMessageBytes);
        }
    }

    public sealed class Light : IMessage
    {
        /// <summary>Towards the light, of unit length.</summary>
        public Vec3 Direction = new Vec3();
        public bool HasDirection;
        public Vec3 EditDirection() { HasDirection = true; return Direction; }
        /// <summary>Where to put a point light: 2 m along the direction from the place that was lit.</summary>
        public Vec3 Position = new Vec3();
        public bool HasPosition;
        public Vec3 EditPosition() { HasPosition = true; return Position; }
        /// <summary>Its largest channel is 1.</summary>
        public Rgb Color = new Rgb();
        public bool HasColor;
        public Rgb EditColor() { HasColor = true; return Color; }
        /// <summary>Irradiance. A white matte surface that faces the light shows color * intensity * gain /
        /// pi.</summary>
        public float Intensity;
        public float Kelvin;
        /// <summary>The diameter of a disc that casts shadows as soft.</summary>
        public float AngularSizeDeg;
        public float Confidence;
        /// <summary>From 1 to 4, unique within a Lighting. A light keeps its slot between updates, whatever its rank. 0
        /// means unassigned: identify the light by its index instead.</summary>
        public uint Slot;

        public void Clear()
        {
            HasDirection = false; Direction.Clear();
            HasPosition = false; Position.Clear();
            HasColor = false; Color.Clear();
            Intensity = default;
            Kelvin = default;
            AngularSizeDeg = default;
            Confidence = default;
            Slot = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: EditDirection().Merge(reader.Message()); break;
                    case 18: EditPosition().Merge(reader.Message()); break;
                    case 26: EditColor().Merge(reader.Message()); break;
                    case 37: Intensity = reader.Float(); break;
                    case 45: Kelvin = reader.Float(); break;
                    case 53: AngularSizeDeg = reader.Float(); break;
                    case 61: Confidence = reader.Float(); break;
                    case 64: Slot = reader.UInt32(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (HasDirection) writer.Message(10, Direction);
            if (HasPosition) writer.Message(18, Position);
            if (HasColor) writer.Message(26, Color);
            if (Intensity != default) writer.Float(37, Intensity);
            if (Kelvin != default) writer.Float(45, Kelvin);
            if (AngularSizeDeg != default) writer.Float(53, AngularSizeDeg);
            if (Confidence != default) writer.Float(61, Confidence);
            if (Slot != default) writer.UInt32(64, Slot);
        }
    }

    /// <summary>Radiance. Row 0 is up, the middle column is -Z, and +X is to its right.</summary>
    public sealed class Panorama : IMessage
    {
        public uint Width;
        public uint Height;
        /// <summary>Little-endian RGB9E5: Godot's FORMAT_RGBE9995, Unity's RGB9e5Float.</summary>
        public readonly ByteBuffer Rgb9e5 = new ByteBuffer();

        public void Clear()
        {
            Width = default;
            Height = default;
            Rgb9e5.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Width = reader.UInt32(); break;
                    case 16: Height = reader.UInt32(); break;
                    case 26: Rgb9e5.Set(reader.Bytes()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Width != default) writer.UInt32(8, Width);
            if (Height != default) writer.UInt32(16, Height);
            if (Rgb9e5.Length > 0) writer.Bytes(26, Rgb9e5.Span);
        }
    }

    /// <summary>Nine RGB triples: radiance projected on the real spherical harmonics 0.282095, 0.488603 (y, z, x),
    /// 1.092548 (xy, yz), 0.315392 (3zz - 1), 1.092548 xz, 0.546274 (xx - yy). A white matte surface shows their
    /// sum with the three bands weighted by 1, 2/3 and 1/4. They are deringed, so that this sum is non-negative for
    /// every normal.</summary>
    public sealed class Harmonics : IMessage
    {
        public readonly System.Collections.Generic.List<float> Coefficients = new System.Collections.Generic.List<float>();

        public void Clear()
        {
            Coefficients.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: reader.AddFloats(Coefficients); break;
                    case 13: Coefficients.Add(reader.Float()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Coefficients.Count > 0) writer.Floats(10, Coefficients);
        }
    }

    public sealed class LatticeClass : IMessage
    {
        /// <summary>5, 25, 50 or 100 directions on a Fibonacci lattice, in the camera's axes.</summary>
        public uint Size;
        public uint Index;

        public void Clear()
        {
            Size = default;
            Index = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Size = reader.UInt32(); break;
                    case 16: Index = reader.UInt32(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Size != default) writer.UInt32(8, Size);
            if (Index != default) writer.UInt32(16, Index);
        }
    }

    /// <summary>What the hands alone say about the main light.</summary>
    public sealed class HandsReading : IMessage
    {
        public Vec3 Direction = new Vec3();
        public bool HasDirection;
        public Vec3 EditDirection() { HasDirection = true; return Direction; }
        public float Confidence;
        public bool AmbientOnly;
        public readonly Repeated<LatticeClass> Classes = new Repeated<LatticeClass>(() => new LatticeClass());

        public void Clear()
        {
            HasDirection = false; Direction.Clear();
            Confidence = default;
            AmbientOnly = default;
            Classes.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: EditDirection().Merge(reader.Message()); break;
                    case 21: Confidence = reader.Float(); break;
                    case 24: AmbientOnly = reader.Bool(); break;
                    case 34: Classes.Add().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (HasDirection) writer.Message(10, Direction);
            if (Confidence != default) writer.Float(21, Confidence);
            if (AmbientOnly != default) writer.Bool(24, AmbientOnly);
            for (int i = 0; i < Classes.Count; i++) writer.Message(34, Classes[i]);
        }
    }

    /// <summary>The light at a point that the app named with Points.</summary>
    public sealed class PointLighting : IMessage
    {
        public string Name = "";
        string lastName = "";
        public Vec3 Position = new Vec3();
        public bool HasPosition;
        public Vec3 EditPosition() { HasPosition = true; return Position; }
        public Light Key = new Light();
        public bool HasKey;
        public Light EditKey() { HasKey = true; return Key; }
        public Harmonics Harmonics = new Harmonics();
        public bool HasHarmonics;
        public Harmonics EditHarmonics() { HasHarmonics = true; return Harmonics; }
        public Harmonics RemainderHarmonics = new Harmonics();
        public bool HasRemainderHarmonics;
        public Harmonics EditRemainderHarmonics() { HasRemainderHarmonics = true; return RemainderHarmonics; }

        public void Clear()
        {
            Name = "";
            HasPosition = false; Position.Clear();
            HasKey = false; Key.Clear();
            HasHarmonics = false; Harmonics.Clear();
            HasRemainderHarmonics = false; RemainderHarmonics.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: Name = lastName = reader.String(lastName); break;
                    case 18: EditPosition().Merge(reader.Message()); break;
                    case 26: EditKey().Merge(reader.Message()); break;
                    case 34: EditHarmonics().Merge(reader.Message()); break;
                    case 42: EditRemainderHarmonics().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Name.Length > 0) writer.String(10, Name);
            if (HasPosition) writer.Message(18, Position);
            if (HasKey) writer.Message(26, Key);
            if (HasHarmonics) writer.Message(34, Harmonics);
            if (HasRemainderHarmonics) writer.Message(42, RemainderHarmonics);
        }
    }

    /// <summary>Lights, harmonics and panoramas are a steady shape. Times gain, they are in the picture's units.
    /// The key, the lesser lights and the remainder add up to the whole.</summary>
    public sealed class Lighting : IMessage
    {
        public FrameInfo Frame = new FrameInfo();
        public bool HasFrame;
        public FrameInfo EditFrame() { HasFrame = true; return Frame; }
        /// <summary>Absent when the light is ambient only, or nothing is known.</summary>
        public Light Key = new Light();
        public bool HasKey;
        public Light EditKey() { HasKey = true; return Key; }
        /// <summary>At most three, strongest first.</summary>
        public readonly Repeated<Light> Lesser = new Repeated<Light>(() => new Light());
        public Harmonics Harmonics = new Harmonics();
        public bool HasHarmonics;
        public Harmonics EditHarmonics() { HasHarmonics = true; return Harmonics; }
        public Harmonics RemainderHarmonics = new Harmonics();
        public bool HasRemainderHarmonics;
        public Harmonics EditRemainderHarmonics() { HasRemainderHarmonics = true; return RemainderHarmonics; }
        /// <summary>The panoramas are present only when this subscriber has not had this shape_id yet.</summary>
        public ulong ShapeId;
        public Panorama Panorama = new Panorama();
        public bool HasPanorama;
        public Panorama EditPanorama() { HasPanorama = true; return Panorama; }
        public Panorama RemainderPanorama = new Panorama();
        public bool HasRemainderPanorama;
        public Panorama EditRemainderPanorama() { HasRemainderPanorama = true; return RemainderPanorama; }
        public Rgb Gain = new Rgb();
        public bool HasGain;
        public Rgb EditGain() { HasGain = true; return Gain; }
        /// <summary>The share of all directions that the camera has seen.</summary>
        public float Coverage;
        public float Confidence;
        public HandsReading Hands = new HandsReading();
        public bool HasHands;
        public HandsReading EditHands() { HasHands = true; return Hands; }
        public readonly Repeated<PointLighting> Points = new Repeated<PointLighting>(() => new PointLighting());
        /// <summary>The room's brightness relative to when it was first seen, independent of the camera's exposure.
        /// Reads as 1 when absent.</summary>
        public float RoomLevel = 1.0f;
        /// <summary>The number of sudden changes of the room's light since it was first seen.</summary>
        public uint SwitchCount;

        public void Clear()
        {
            HasFrame = false; Frame.Clear();
            HasKey = false; Key.Clear();
            Lesser.Clear();
            HasHarmonics = false; Harmonics.Clear();
            HasRemainderHarmonics = false; RemainderHarmonics.Clear();
            ShapeId = default;
            HasPanorama = false; Panorama.Clear();
            HasRemainderPanorama = false; RemainderPanorama.Clear();
            HasGain = false; Gain.Clear();
            Coverage = default;
            Confidence = default;
            HasHands = false; Hands.Clear();
            Points.Clear();
            RoomLevel = 1.0f;
            SwitchCount = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: EditFrame().Merge(reader.Message()); break;
                    case 18: EditKey().Merge(reader.Message()); break;
                    case 26: Lesser.Add().Merge(reader.Message()); break;
                    case 34: EditHarmonics().Merge(reader.Message()); break;
                    case 42: EditRemainderHarmonics().Merge(reader.Message()); break;
                    case 48: ShapeId = reader.UInt64(); break;
                    case 58: EditPanorama().Merge(reader.Message()); break;
                    case 66: EditRemainderPanorama().Merge(reader.Message()); break;
                    case 74: EditGain().Merge(reader.Message()); break;
                    case 85: Coverage = reader.Float(); break;
                    case 93: Confidence = reader.Float(); break;
                    case 98: EditHands().Merge(reader.Message()); break;
                    case 106: Points.Add().Merge(reader.Message()); break;
                    case 117: RoomLevel = reader.Float(); break;
                    case 120: SwitchCount = reader.UInt32(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (HasFrame) writer.Message(10, Frame);
            if (HasKey) writer.Message(18, Key);
            for (int i = 0; i < Lesser.Count; i++) writer.Message(26, Lesser[i]);
            if (HasHarmonics) writer.Message(34, Harmonics);
            if (HasRemainderHarmonics) writer.Message(42, RemainderHarmonics);
            if (ShapeId != default) writer.UInt64(48, ShapeId);
            if (HasPanorama) writer.Message(58, Panorama);
            if (HasRemainderPanorama) writer.Message(66, RemainderPanorama);
            if (HasGain) writer.Message(74, Gain);
            if (Coverage != default) writer.Float(85, Coverage);
            if (Confidence != default) writer.Float(93, Confidence);
            if (HasHands) writer.Message(98, Hands);
            for (int i = 0; i < Points.Count; i++) writer.Message(106, Points[i]);
            if (RoomLevel != 1.0f) writer.Float(117, RoomLevel);
            if (SwitchCount != default) writer.UInt32(120, SwitchCount);
        }
    }

    /// <summary>One hand with its forearm (or two that touch), as one camera saw it.</summary>
    public sealed class HandPatch : IMessage
    {
        public Eye Eye;
        /// <summary>This camera at the time of capture. Absent in SPACE_CAMERA.</summary>
        public Pose CameraToWorld = new Pose();
        public bool HasCameraToWorld;
        public Pose EditCameraToWorld() { HasCameraToWorld = true; return CameraToWorld; }
        /// <summary>Of the whole picture, always a pinhole.</summary>
        public Intrinsics Intrinsics = new Intrinsics();
        public bool HasIntrinsics;
        public Intrinsics EditIntrinsics() { HasIntrinsics = true; return Intrinsics; }
        /// <summary>The patch's place in that picture. The encoded pictures may be smaller: stretch them over
        /// it.</summary>
        public uint X;
        public uint Y;
        public uint Width;
        public uint Height;
        /// <summary>8-bit grey; 255 on the hand.</summary>
        public readonly ByteBuffer AlphaPng = new ByteBuffer();
        /// <summary>sRGB. Empty for the engine that pushed the frame.</summary>
        public readonly ByteBuffer ColorJpeg = new ByteBuffer();
        /// <summary>Along the camera's view axis, for a client that draws the patch flat.</summary>
        public float DistanceM;
        /// <summary>Known when the frame had joints. Move the patch by as much as this palm has moved since.</summary>
        public Side Side;
        public Vec3 PalmPosition = new Vec3();
        public bool HasPalmPosition;
        public Vec3 EditPalmPosition() { HasPalmPosition = true; return PalmPosition; }
        /// <summary>Along the view axis at 9x9 vertices, row by row from the patch's top left corner to its bottom
        /// right. With any other count, every vertex is at `distance_m`.</summary>
        public readonly System.Collections.Generic.List<float> DistancesM = new System.Collections.Generic.List<float>();

        public void Clear()
        {
            Eye = default;
            HasCameraToWorld = false; CameraToWorld.Clear();
            HasIntrinsics = false; Intrinsics.Clear();
            X = default;
            Y = default;
            Width = default;
            Height = default;
            AlphaPng.Clear();
            ColorJpeg.Clear();
            DistanceM = default;
            Side = default;
            HasPalmPosition = false; PalmPosition.Clear();
            DistancesM.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Eye = (Eye)reader.UInt32(); break;
                    case 18: EditCameraToWorld().Merge(reader.Message()); break;
                    case 26: EditIntrinsics().Merge(reader.Message()); break;
                    case 32: X = reader.UInt32(); break;
                    case 40: Y = reader.UInt32(); break;
                    case 48: Width = reader.UInt32(); break;
                    case 56: Height = reader.UInt32(); break;
                    case 66: AlphaPng.Set(reader.Bytes()); break;
                    case 74: ColorJpeg.Set(reader.Bytes()); break;
                    case 85: DistanceM = reader.Float(); break;
                    case 88: Side = (Side)reader.UInt32(); break;
                    case 98: EditPalmPosition().Merge(reader.Message()); break;
                    case 106: reader.AddFloats(DistancesM); break;
                    case 109: DistancesM.Add(reader.Float()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Eye != default) writer.UInt32(8, (uint)Eye);
            if (HasCameraToWorld) writer.Message(18, CameraToWorld);
            if (HasIntrinsics) writer.Message(26, Intrinsics);
            if (X != default) writer.UInt32(32, X);
            if (Y != default) writer.UInt32(40, Y);
            if (Width != default) writer.UInt32(48, Width);
            if (Height != default) writer.UInt32(56, Height);
            if (AlphaPng.Length > 0) writer.Bytes(66, AlphaPng.Span);
            if (ColorJpeg.Length > 0) writer.Bytes(74, ColorJpeg.Span);
            if (DistanceM != default) writer.Float(85, DistanceM);
            if (Side != default) writer.UInt32(88, (uint)Side);
            if (HasPalmPosition) writer.Message(98, PalmPosition);
            if (DistancesM.Count > 0) writer.Floats(106, DistancesM);
        }
    }

    public sealed class HandCutout : IMessage
    {
        public FrameInfo Frame = new FrameInfo();
        public bool HasFrame;
        public FrameInfo EditFrame() { HasFrame = true; return Frame; }
        /// <summary>Empty when no hand is in view.</summary>
        public readonly Repeated<HandPatch> Patches = new Repeated<HandPatch>(() => new HandPatch());

        public void Clear()
        {
            HasFrame = false; Frame.Clear();
            Patches.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: EditFrame().Merge(reader.Message()); break;
                    case 18: Patches.Add().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (HasFrame) writer.Message(10, Frame);
            for (int i = 0; i < Patches.Count; i++) writer.Message(18, Patches[i]);
        }
    }

    public sealed class View : IMessage
    {
        public Encoding Encoding;
        /// <summary>A JPEG may leave both 0.</summary>
        public uint Width;
        public uint Height;
        public readonly ByteBuffer Data = new ByteBuffer();
        public readonly ByteBuffer Chroma = new ByteBuffer();
        /// <summary>May describe the same picture at another size; it is scaled to fit.</summary>
        public Intrinsics Intrinsics = new Intrinsics();
        public bool HasIntrinsics;
        public Intrinsics EditIntrinsics() { HasIntrinsics = true; return Intrinsics; }
        public Pose CameraToWorld = new Pose();
        public bool HasCameraToWorld;
        public Pose EditCameraToWorld() { HasCameraToWorld = true; return CameraToWorld; }

        public void Clear()
        {
            Encoding = default;
            Width = default;
            Height = default;
            Data.Clear();
            Chroma.Clear();
            HasIntrinsics = false; Intrinsics.Clear();
            HasCameraToWorld = false; CameraToWorld.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Encoding = (Encoding)reader.UInt32(); break;
                    case 16: Width = reader.UInt32(); break;
                    case 24: Height = reader.UInt32(); break;
                    case 34: Data.Set(reader.Bytes()); break;
                    case 42: Chroma.Set(reader.Bytes()); break;
                    case 50: EditIntrinsics().Merge(reader.Message()); break;
                    case 58: EditCameraToWorld().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Encoding != default) writer.UInt32(8, (uint)Encoding);
            if (Width != default) writer.UInt32(16, Width);
            if (Height != default) writer.UInt32(24, Height);
            if (Data.Length > 0) writer.Bytes(34, Data.Span);
            if (Chroma.Length > 0) writer.Bytes(42, Chroma.Span);
            if (HasIntrinsics) writer.Message(50, Intrinsics);
            if (HasCameraToWorld) writer.Message(58, CameraToWorld);
        }
    }

    public sealed class Depth : IMessage
    {
        public uint Width;
        public uint Height;
        /// <summary>Little-endian 16-bit millimetres along the view axis, top row first; 0 is unknown.</summary>
        public readonly ByteBuffer Millimetres = new ByteBuffer();
        /// <summary>Each of these is the first view's when absent.</summary>
        public Intrinsics Intrinsics = new Intrinsics();
        public bool HasIntrinsics;
        public Intrinsics EditIntrinsics() { HasIntrinsics = true; return Intrinsics; }
        public Pose CameraToWorld = new Pose();
        public bool HasCameraToWorld;
        public Pose EditCameraToWorld() { HasCameraToWorld = true; return CameraToWorld; }
        public double CaptureTimeS;

        public void Clear()
        {
            Width = default;
            Height = default;
            Millimetres.Clear();
            HasIntrinsics = false; Intrinsics.Clear();
            HasCameraToWorld = false; CameraToWorld.Clear();
            CaptureTimeS = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Width = reader.UInt32(); break;
                    case 16: Height = reader.UInt32(); break;
                    case 26: Millimetres.Set(reader.Bytes()); break;
                    case 34: EditIntrinsics().Merge(reader.Message()); break;
                    case 42: EditCameraToWorld().Merge(reader.Message()); break;
                    case 49: CaptureTimeS = reader.Double(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Width != default) writer.UInt32(8, Width);
            if (Height != default) writer.UInt32(16, Height);
            if (Millimetres.Length > 0) writer.Bytes(26, Millimetres.Span);
            if (HasIntrinsics) writer.Message(34, Intrinsics);
            if (HasCameraToWorld) writer.Message(42, CameraToWorld);
            if (CaptureTimeS != default) writer.Double(49, CaptureTimeS);
        }
    }

    public sealed class HandJoints : IMessage
    {
        public Side Side;
        /// <summary>x, y, z in the world for each of OpenXR's 26 joints, palm first. Empty when this hand is not
        /// tracked.</summary>
        public readonly System.Collections.Generic.List<float> Positions = new System.Collections.Generic.List<float>();

        public void Clear()
        {
            Side = default;
            Positions.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Side = (Side)reader.UInt32(); break;
                    case 18: reader.AddFloats(Positions); break;
                    case 21: Positions.Add(reader.Float()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Side != default) writer.UInt32(8, (uint)Side);
            if (Positions.Count > 0) writer.Floats(18, Positions);
        }
    }

    public sealed class Frame : IMessage
    {
        public ulong Id;
        /// <summary>0 means "now".</summary>
        public double CaptureTimeS;
        /// <summary>One, or the left eye's and then the right eye's.</summary>
        public readonly Repeated<View> Views = new Repeated<View>(() => new View());
        public Depth Depth = new Depth();
        public bool HasDepth;
        public Depth EditDepth() { HasDepth = true; return Depth; }
        /// <summary>Exposure time times sensor gain, in any fixed unit; 0 is unknown.</summary>
        public float Exposure;
        /// <summary>A hand that is absent here is not tracked.</summary>
        public readonly Repeated<HandJoints> Hands = new Repeated<HandJoints>(() => new HandJoints());

        public void Clear()
        {
            Id = default;
            CaptureTimeS = default;
            Views.Clear();
            HasDepth = false; Depth.Clear();
            Exposure = default;
            Hands.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: Id = reader.UInt64(); break;
                    case 17: CaptureTimeS = reader.Double(); break;
                    case 26: Views.Add().Merge(reader.Message()); break;
                    case 34: EditDepth().Merge(reader.Message()); break;
                    case 45: Exposure = reader.Float(); break;
                    case 50: Hands.Add().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Id != default) writer.UInt64(8, Id);
            if (CaptureTimeS != default) writer.Double(17, CaptureTimeS);
            for (int i = 0; i < Views.Count; i++) writer.Message(26, Views[i]);
            if (HasDepth) writer.Message(34, Depth);
            if (Exposure != default) writer.Float(45, Exposure);
            for (int i = 0; i < Hands.Count; i++) writer.Message(50, Hands[i]);
        }
    }

    public sealed class Tracking : IMessage
    {
        public double TimeS;
        /// <summary>Absent while tracking is lost.</summary>
        public Pose HeadToWorld = new Pose();
        public bool HasHeadToWorld;
        public Pose EditHeadToWorld() { HasHeadToWorld = true; return HeadToWorld; }
        public readonly Repeated<HandJoints> Hands = new Repeated<HandJoints>(() => new HandJoints());

        public void Clear()
        {
            TimeS = default;
            HasHeadToWorld = false; HeadToWorld.Clear();
            Hands.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 9: TimeS = reader.Double(); break;
                    case 18: EditHeadToWorld().Merge(reader.Message()); break;
                    case 26: Hands.Add().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (TimeS != default) writer.Double(9, TimeS);
            if (HasHeadToWorld) writer.Message(18, HeadToWorld);
            for (int i = 0; i < Hands.Count; i++) writer.Message(26, Hands[i]);
        }
    }

    /// <summary>The tracking space has moved: what was at p is now at old_to_new * p.</summary>
    public sealed class Recentre : IMessage
    {
        /// <summary>Absent when the runtime does not say, and the room is learned afresh.</summary>
        public Pose OldToNew = new Pose();
        public bool HasOldToNew;
        public Pose EditOldToNew() { HasOldToNew = true; return OldToNew; }

        public void Clear()
        {
            HasOldToNew = false; OldToNew.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: EditOldToNew().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (HasOldToNew) writer.Message(10, OldToNew);
        }
    }

    public sealed class NamedPoint : IMessage
    {
        public string Name = "";
        string lastName = "";
        public Vec3 Position = new Vec3();
        public bool HasPosition;
        public Vec3 EditPosition() { HasPosition = true; return Position; }

        public void Clear()
        {
            Name = "";
            HasPosition = false; Position.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: Name = lastName = reader.String(lastName); break;
                    case 18: EditPosition().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Name.Length > 0) writer.String(10, Name);
            if (HasPosition) writer.Message(18, Position);
        }
    }

    /// <summary>Replaces the points at which this client wants the light.</summary>
    public sealed class Points : IMessage
    {
        public readonly Repeated<NamedPoint> Items = new Repeated<NamedPoint>(() => new NamedPoint());

        public void Clear()
        {
            Items.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: Items.Add().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            for (int i = 0; i < Items.Count; i++) writer.Message(10, Items[i]);
        }
    }

    public sealed class PushRequest : IMessage
    {
        /// <summary>These two are read from the first request of a call.</summary>
        public string Stream = "";
        string lastStream = "";
        public string ClientId = "";
        string lastClientId = "";
        public Frame Frame = new Frame();
        public bool HasFrame;
        public Frame EditFrame() { HasFrame = true; return Frame; }
        public Tracking Tracking = new Tracking();
        public bool HasTracking;
        public Tracking EditTracking() { HasTracking = true; return Tracking; }
        public Recentre Recentre = new Recentre();
        public bool HasRecentre;
        public Recentre EditRecentre() { HasRecentre = true; return Recentre; }
        public Points Points = new Points();
        public bool HasPoints;
        public Points EditPoints() { HasPoints = true; return Points; }

        public void Clear()
        {
            Stream = "";
            ClientId = "";
            HasFrame = false; Frame.Clear();
            HasTracking = false; Tracking.Clear();
            HasRecentre = false; Recentre.Clear();
            HasPoints = false; Points.Clear();
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 10: Stream = lastStream = reader.String(lastStream); break;
                    case 18: ClientId = lastClientId = reader.String(lastClientId); break;
                    case 26: EditFrame().Merge(reader.Message()); break;
                    case 34: EditTracking().Merge(reader.Message()); break;
                    case 42: EditRecentre().Merge(reader.Message()); break;
                    case 50: EditPoints().Merge(reader.Message()); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (Stream.Length > 0) writer.String(10, Stream);
            if (ClientId.Length > 0) writer.String(18, ClientId);
            if (HasFrame) writer.Message(26, Frame);
            if (HasTracking) writer.Message(34, Tracking);
            if (HasRecentre) writer.Message(42, Recentre);
            if (HasPoints) writer.Message(50, Points);
        }
    }

    public sealed class PushReply : IMessage
    {
        public ulong FrameId;
        /// <summary>Why the request was refused; empty when it was taken. The call stays open either way.</summary>
        public string Error = "";
        string lastError = "";

        public void Clear()
        {
            FrameId = default;
            Error = "";
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 8: FrameId = reader.UInt64(); break;
                    case 18: Error = lastError = reader.String(lastError); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (FrameId != default) writer.UInt64(8, FrameId);
            if (Error.Length > 0) writer.String(18, Error);
        }
    }

    public sealed class ClockRequest : IMessage
    {
        public double ClientTimeS;

        public void Clear()
        {
            ClientTimeS = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 9: ClientTimeS = reader.Double(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (ClientTimeS != default) writer.Double(9, ClientTimeS);
        }
    }

    public sealed class ClockReply : IMessage
    {
        public double ClientTimeS;
        public double SidecarTimeS;

        public void Clear()
        {
            ClientTimeS = default;
            SidecarTimeS = default;
        }

        public void Merge(ProtoReader reader)
        {
            while (reader.Next(out uint tag))
            {
                switch (tag)
                {
                    case 9: ClientTimeS = reader.Double(); break;
                    case 17: SidecarTimeS = reader.Double(); break;
                    default: reader.Skip(tag); break;
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (ClientTimeS != default) writer.Double(9, ClientTimeS);
            if (SidecarTimeS != default) writer.Double(17, SidecarTimeS);
        }
    }
}
