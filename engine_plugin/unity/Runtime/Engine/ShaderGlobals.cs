using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Publishes the displayed lighting as the global uniforms of Roomlight.hlsl and the catcher.</summary>
    sealed class ShaderGlobals
    {
        static readonly int KeyDirectionId = Shader.PropertyToID("_RoomlightKeyDirection");
        static readonly int KeyColorId = Shader.PropertyToID("_RoomlightKeyColor");
        static readonly int AmbientColorId = Shader.PropertyToID("_RoomlightAmbientColor");
        static readonly int HarmonicsId = Shader.PropertyToID("_RoomlightHarmonics");
        static readonly int RoomLevelId = Shader.PropertyToID("_RoomlightRoomLevel");
        static readonly int LampsId = Shader.PropertyToID("_RoomlightLamps");

        readonly Ambient allButKey = new Ambient();
        readonly Vector4[] harmonics = new Vector4[Ambient.TermCount], lamps = new Vector4[LightPlan.MaxLamps];

        /// <summary>Publishes white ambient light, under which a tinted material shows its own colours.</summary>
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        public static void PublishDefaults()
        {
            var white = new LightInterpolator();
            white.Ambient.Terms[0] = System.Numerics.Vector3.One;
            white.Lamps[0].Direction = System.Numerics.Vector3.UnitY;
            new ShaderGlobals().Publish(white, Quaternion.identity, 1);
        }

        public void Publish(LightInterpolator light, Quaternion toWorld, float roomLevel)
        {
            allButKey.SetRotated(light.Ambient, toWorld.ToCore());
            for (int i = 0; i < lamps.Length; i++)
            {
                Lamp lamp = light.Lamps[i];
                lamp.Direction = System.Numerics.Vector3.Transform(lamp.Direction, toWorld.ToCore());
                lamps[i] = ToVector4(lamp.Direction, Lamp.GetLuminance(lamp.Color));
                if (i > 0 && lamp.IsLit) allButKey.Add(lamp);
            }
            for (int i = 0; i < harmonics.Length; i++) harmonics[i] = ToVector4(allButKey.Terms[i]);
            Shader.SetGlobalVector(KeyDirectionId, lamps[0]);
            Shader.SetGlobalVector(KeyColorId, ToVector4(light.Lamps[0].Color));
            Shader.SetGlobalVector(AmbientColorId, harmonics[0]);
            Shader.SetGlobalVectorArray(HarmonicsId, harmonics);
            Shader.SetGlobalFloat(RoomLevelId, roomLevel);
            Shader.SetGlobalVectorArray(LampsId, lamps);
        }

        static Vector4 ToVector4(System.Numerics.Vector3 v, float w = 0) => new Vector4(v.X, v.Y, v.Z, w);
    }
}
