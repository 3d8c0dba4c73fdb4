using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    /// <summary>Not part of Unity: the stand-ins' inputs and recorded calls, for tests.</summary>
    public static class StandInState
    {
        public static readonly List<Object> LiveObjects = new List<Object>();
        public static readonly List<string> Log = new List<string>();
        public static readonly List<string> RequestedPermissions = new List<string>();
        public static readonly List<string> GrantedPermissions = new List<string>();
        public static readonly Dictionary<string, Object> Resources = new Dictionary<string, Object>();
        public static readonly List<object> Subsystems = new List<object>();
        public static readonly List<(Matrix4x4 toWorld, Material material, MaterialPropertyBlock properties, Mesh mesh)>
            DrawCalls = new List<(Matrix4x4, Material, MaterialPropertyBlock, Mesh)>();
        public static Func<string, Type, object> ParseJson;
        public static Func<byte[], Texture> DecodeImage;
        public static readonly Dictionary<string, Vector4> GlobalVectors = new Dictionary<string, Vector4>();
        public static readonly Dictionary<string, Vector4[]> GlobalArrays = new Dictionary<string, Vector4[]>();
        public static Texture CameraTexture;
        public static Pose? Head;
        public static int Scene, Controllers, UnloadedAssetCount;
        public static bool RecordsDraws = true;

        public static void Send(object to, string message, params object[] arguments) =>
            to.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(to, arguments);
    }

    public enum HideFlags { None, HideAndDontSave = 61 }
#if !UNITY_6000_4_OR_NEWER // Obsolete from then on.
    public enum FindObjectsSortMode { None }
#endif
    public enum FindObjectsInactive { Exclude, Include }
    public enum PrimitiveType { Sphere, Plane = 4 }
    public enum RuntimePlatform { WindowsPlayer = 2, Android = 11 }

    public class Object
    {
        public Object() => StandInState.LiveObjects.Add(this);
        public string name { get; set; }
        public HideFlags hideFlags { get; set; }
        public static void DestroyImmediate(Object obj) => Destroy(obj);
        public static void Destroy(Object obj) =>
            StandInState.LiveObjects.RemoveAll(o => o == obj || (o as Component)?.gameObject == obj);
#if UNITY_6000_4_OR_NEWER
        public static T[] FindObjectsByType<T>() where T : Object =>
#else
        public static T[] FindObjectsByType<T>(FindObjectsSortMode sortMode) where T : Object =>
#endif
            StandInState.LiveObjects.OfType<T>().ToArray();
        public static T FindAnyObjectByType<T>(FindObjectsInactive inactive = default) where T : Object =>
            StandInState.LiveObjects.OfType<T>().FirstOrDefault();
    }

    public sealed class GameObject : Object
    {
        public GameObject(string name) => (this.name, transform) = (name, AddComponent<Transform>());
        public Transform transform { get; }
        public int layer { get; set; }
        public static GameObject CreatePrimitive(PrimitiveType type) =>
            new GameObject("").AddComponent<Renderer>().gameObject;
        public T GetComponent<T>() =>
            StandInState.LiveObjects.Where(o => (o as Component)?.gameObject == this).OfType<T>().First();
        public T AddComponent<T>() where T : Component
        {
            var component = Activator.CreateInstance<T>();
            (component.gameObject, component.name) = (this, name);
            return component;
        }
    }

    public class Component : Object
    {
        public GameObject gameObject { get; internal set; }
        public Transform transform => gameObject.transform;
        public T[] GetComponentsInChildren<T>(bool includeInactive) => new[] { gameObject.GetComponent<T>() };
    }

    public class Behaviour : Component
    {
        public bool enabled { get; set; } = true;
        public bool isActiveAndEnabled => enabled;
    }

    public class MonoBehaviour : Behaviour { }

    public class Transform : Component
    {
        public Transform parent { get; private set; }
        public Vector3 localPosition { get; set; }
        public Quaternion localRotation { get; set; } = Quaternion.identity;
        public Vector3 localScale { get; set; } = new Vector3(1, 1, 1);
        public Vector3 lossyScale => localScale * (parent?.lossyScale.x ?? 1);
        public Matrix4x4 localToWorldMatrix =>
            (parent?.localToWorldMatrix ?? Matrix4x4.identity) * Matrix4x4.TRS(
                localPosition, localRotation, localScale);
        // The setters are right only for objects with no parent.
        public Vector3 position { get => localToWorldMatrix.MultiplyPoint3x4(default); set => localPosition = value; }
        public Quaternion rotation { get => (parent?.rotation ?? Quaternion.identity) * localRotation; set =>
            localRotation = value; }
        public void SetParent(Transform parent, bool worldPositionStays) => this.parent = parent;
    }

    public class TextAsset : Object
    {
        public byte[] bytes { get; set; }
        public string text => System.Text.Encoding.UTF8.GetString(bytes);
        public Unity.Collections.NativeArray<T> GetData<T>() where T : struct =>
            new Unity.Collections.NativeArray<T> { items = bytes as T[] };
    }

    /// <summary>It is done from the second time that it is polled.</summary>
    public class ResourceRequest
    {
        int pollCount;
        public bool isDone => pollCount++ > 0;
        public Object asset { get; internal set; }
    }

    public static class Resources
    {
        public static T Load<T>(string path) where T : Object => StandInState.Resources.GetValueOrDefault(path) as T;
        public static ResourceRequest LoadAsync<T>(string path) where T : Object =>
            new ResourceRequest { asset = Load<T>(path) };
        public static void UnloadAsset(Object assetToUnload) => StandInState.UnloadedAssetCount++;
    }

    public static class JsonUtility
    {
        public static T FromJson<T>(string json) => (T)StandInState.ParseJson(json, typeof(T));
    }

    public static class Application
    {
        public static bool isPlaying => true;
        public static string unityVersion => "stand-in";
        public static string productName => "Checks";
        public static RuntimePlatform platform { get; set; } = RuntimePlatform.WindowsPlayer;
    }

    public static class Debug
    {
        public static bool isDebugBuild { get; set; } = true;
        public static void Log(object message, Object context) => StandInState.Log.Add((string)message);
        public static void LogWarning(object message, Object context) => StandInState.Log.Add((string)message);
        public static void LogError(object message, Object context) => StandInState.Log.Add((string)message);
    }

    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public sealed class RangeAttribute : Attribute { public RangeAttribute(float min, float max) { } }
    public sealed class MinAttribute : Attribute { public MinAttribute(float min) { } }
    public sealed class AddComponentMenu : Attribute { public AddComponentMenu(string menuName) { } }
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public sealed class DisallowMultipleComponent : Attribute { }
    public enum RuntimeInitializeLoadType { SubsystemRegistration = 4 }

    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }
}

namespace UnityEngine.Serialization
{
    public class FormerlySerializedAsAttribute : Attribute { public FormerlySerializedAsAttribute(string oldName) { } }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction();

    public class UnityEvent
    {
        UnityAction listeners;
        public void AddListener(UnityAction call) => listeners += call;
        public void Invoke() => listeners?.Invoke();
    }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        internal int handle;
        public static bool operator ==(Scene a, Scene b) => a.handle == b.handle;
        public static bool operator !=(Scene a, Scene b) => a.handle != b.handle;
        public override bool Equals(object other) => other is Scene scene && scene == this;
        public override int GetHashCode() => handle;
    }

    public static class SceneManager
    {
        public static Scene GetActiveScene() => new Scene { handle = StandInState.Scene };
    }
}

namespace UnityEngine.Android
{
    public struct Permission
    {
        public const string Camera = "android.permission.CAMERA";
        public static bool HasUserAuthorizedPermission(string permission) =>
            StandInState.GrantedPermissions.Contains(permission);
        public static void RequestUserPermission(string permission) =>
            StandInState.RequestedPermissions.Add(permission);
    }
}
