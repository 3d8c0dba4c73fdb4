using System;
using System.Collections.Generic;
using System.IO;
using UnityEngine;
using UnityEngine.Events;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>
    /// Lights the scene like the player's room, and draws their real hands. Disabling it restores the scene.
    /// </summary>
    [AddComponentMenu("roomlight/Room Light"), DisallowMultipleComponent]
    [DefaultExecutionOrder(1000)] // After the game has moved its XR origin and animated its render settings.
    public sealed class RoomLight : MonoBehaviour
    {
        const double PointsPeriodS = 0.2;

        [Tooltip("Automatic uses a sidecar while one answers, except in a release build, and else runs in the game.")]
        public EstimatorMode mode;

        [Tooltip("A directional or point light. Empty uses the scene's sun, or makes one.")]
        public Light keyLight;

        [Tooltip("XR Origin's Camera Offset, or OVRCameraRig's TrackingSpace. Empty uses the main camera's parent.")]
        public Transform trackingSpace;

        [Tooltip("Shown until there is live light.")]
        public TextAsset savedLighting;

        [Tooltip("Show Saved Lighting even while there is live light.")]
        public bool holdSavedLighting;

        public Settings settings = new Settings();
        public InGameSettings inGame = new InGameSettings();
        public Link link = new Link();
        public UnityEvent connected = new UnityEvent();
        public UnityEvent disconnected = new UnityEvent();
        public UnityEvent lightingChanged = new UnityEvent();
        public UnityEvent lightSwitched = new UnityEvent();

        // The last live lighting of an earlier instance, so that a new scene is lit on its first frame.
        static byte[] carriedLighting;

        readonly LightingStore store = new LightingStore();
        readonly List<(string, System.Numerics.Vector3)> namedPositions = new List<(string, System.Numerics.Vector3)>();
        (TextAsset asset, bool isHeld)? appliedSavedLighting;
        EstimatorSelector estimators;
        Wire.Greeting greeting;
        SceneLighting scene;
        HandsDrawer hands;
        FrameReadback frames;
        Headset headset;
        string reportedProblem;
        double lastStepS, pointsSentS;
        bool isPaused, isHeld;

        /// <summary>The instance that is lighting the scene, or null.</summary>
        public static RoomLight Active { get; private set; }

        /// <summary>Whether a sidecar is connected.</summary>
        public bool IsConnected => greeting != null;

        /// <summary>Whether the in-game estimator is in use and has loaded its graphs.</summary>
        public bool IsRunningInGame => estimators?.InGame is { HasFailed: false } host && host.Light.IsLoaded;

        /// <summary>Whether the estimator in use expects <see cref="PushFrame"/>.</summary>
        public bool RequestsFrames => !isPaused
            && (estimators?.InGame is InGameHost host ? !host.HasFailed : greeting != null && greeting.WantsFrames);

        /// <summary>The current error of the link or of the estimator; null when there is none.</summary>
        public string Problem => estimators?.Problem;

        /// <summary>
        /// The lighting on display, in the wire's axes; null before the first. The object is reused: do not cache it.
        /// </summary>
        public Wire.Lighting Lighting => store.Lighting;

        /// <summary>The latest estimate, even while frozen or held, with the same conditions.</summary>
        public Wire.Lighting LiveLighting => store.Live;

        /// <summary>The room's brightness relative to when it was first seen, independent of the exposure.</summary>
        public float RoomLevel => (LiveLighting ?? Lighting)?.RoomLevel ?? 1;

        /// <summary>The latest cut-out, with the same conditions as <see cref="Lighting"/>.</summary>
        public Wire.HandCutout Cutout => hands?.Cutout;

        /// <summary>Recent head and hand poses, for looking up the pose at an image's capture time.</summary>
        public TrackingHistory PoseHistory => headset?.History;

        /// <summary>Whether the estimator in use cuts out hands, which need more and larger frames.</summary>
        internal bool EstimatesHands =>
            estimators?.InGame is InGameHost host ? host.Hands != null : settings.hands != HandsMode.Off;

        /// <summary>
        /// Downscales an image and pushes it after the GPU readback. False if the frame is not accepted now.
        /// </summary>
        public bool PushFrame(Texture texture, in Shot shot, int maxWidth = 640, bool isUpsideDown = false)
        {
            InGameHost host = estimators?.InGame;
            if (!RequestsFrames || host != null && !host.TryAcceptFrame(frames.HasPending)) return false;
            var (width, height) = (maxWidth, Math.Min(maxWidth, texture.width) * texture.height / texture.width);
            if (host != null && !EstimatesHands) (width, height) = host.Light.ImageSize;
            return frames.Start(texture, width, height, isUpsideDown, shot, headset.History);
        }

        /// <summary>
        /// For a `.bytes` file, to be assigned to <see cref="savedLighting"/> or given to <see cref="LoadLighting"/>.
        /// </summary>
        public byte[] SaveLighting() => store.Save();

        /// <summary>
        /// Throws <see cref="InvalidDataException"/> for an invalid file, and keeps the current lighting.
        /// </summary>
        public void LoadLighting(byte[] file)
        {
            store.Load(file);
            lightingChanged.Invoke();
        }

        /// <summary>What the in-game estimator knows of the room; null while it knows nothing.</summary>
        public byte[] SaveRoom() => EstimatorSelector.CarriedRoom ?? estimators?.InGame?.Light.SaveRoom();

        /// <summary>
        /// Makes the in-game estimator continue from a saved room. Invalid bytes set <see cref="Problem"/>.
        /// </summary>
        public void RestoreRoom(byte[] room) => EstimatorSelector.CarriedRoom = (byte[])room?.Clone();

        internal void OnEnable()
        {
            if (Active != null)
            {
                Debug.LogWarning(
                    $"roomlight: {Active.name} is already lighting the scene. This one is idle meanwhile.", this);
                return;
            }
            Active = this;
            (estimators, frames, headset) = (new EstimatorSelector(), new FrameReadback(), new Headset(Recentre));
            lastStepS = Clock.Now;
            foreach (string warning in SetupWarnings.ListWarnings(this))
                Debug.LogWarning("roomlight: " + warning, this);
            if (Lighting != null) return;
            bool expectsLiveLight = !holdSavedLighting && (mode == EstimatorMode.InGame || link.connect);
            appliedSavedLighting = (savedLighting, holdSavedLighting);
            if (carriedLighting != null && expectsLiveLight) LoadLighting(carriedLighting);
            else if (TryLoadSavedLighting()) lightingChanged.Invoke();
        }

        // Unity calls this before it reloads scripts, too, so no thread outlives the domain.
        internal void OnDisable()
        {
            if (Active != this) return;
            Active = null;
            carriedLighting = store.SaveLive() ?? carriedLighting;
            scene?.Dispose();
            foreach (RoomLightPoint point in RoomLightPoint.All) point.Restore();
            hands?.Dispose();
            frames.Dispose();
            headset.Dispose();
            estimators.Dispose();
            (estimators, scene, hands, frames, headset) = (null, null, null, null, null);
            SetGreeting(null);
        }

        // Static fields outlive play mode when domain reload is off.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void ClearCarriedState() => (carriedLighting, EstimatorSelector.CarriedRoom) = (null, null);

        void OnApplicationPause(bool paused)
        {
            isPaused = paused;
            if (paused) frames?.DropPending();
            else if (IsConnected) estimators.Client.Reconnect();
        }

        void LateUpdate()
        {
            if (Active == null) OnEnable();
            if (Active == this) Step(Clock.Now);
        }

        internal void Step(double nowS, bool drawHands = true)
        {
            headset.Read(nowS);
            estimators.Update(this, nowS);
            if (estimators.Inbox != null) SendInputs(nowS);
            bool wasLit = Lighting != null, isNew = UpdateStore(out bool hasSwitched);
            if (Lighting != null) ApplyLighting(nowS, wasLit);
            TakeCutout(nowS);
            if (drawHands && Cutout != null && settings.hands != HandsMode.Off)
                hands.Draw(settings.hands, frames, headset.Current,
                    SpaceTransform.Find(Cutout.Frame.Space, trackingSpace), gameObject.layer, nowS);
            lastStepS = nowS;

            // Events come last, since a listener may disable this component.
            string problem = Problem;
            if (problem != null && problem != reportedProblem)
                Debug.LogWarning("roomlight: " + (reportedProblem = problem), this);
            SetGreeting(estimators.Client?.Inbox.Greeting);
            if (isNew) lightingChanged.Invoke();
            if (hasSwitched) lightSwitched.Invoke();
        }

        internal void Recentre()
        {
            frames.DropPending();
            estimators.Recentre();
        }

        void SendInputs(double nowS)
        {
            frames.SendFinished(estimators.FrameSink);
            if (greeting != null && greeting.WantsPoses && headset.IsRunning)
                estimators.Client?.Outbox.PushTracking(headset.Current);
            if (nowS - pointsSentS < PointsPeriodS || namedPositions.Count + RoomLightPoint.All.Count == 0) return;
            Wire.Space space = LiveLighting?.Frame.Space ?? Wire.Space.Stage;
            Matrix4x4 fromWorld = SpaceTransform.Find(space, trackingSpace).ToWorld.inverse;
            namedPositions.Clear();
            foreach (RoomLightPoint point in RoomLightPoint.All)
                namedPositions.Add((point.Name, fromWorld.MultiplyPoint3x4(point.transform.position).ToCore()));
            estimators.SetPoints(namedPositions);
            pointsSentS = nowS;
        }

        /// <summary>Returns whether the lighting on display has changed.</summary>
        bool UpdateStore(out bool hasSwitched)
        {
            bool isNew = appliedSavedLighting != (savedLighting, holdSavedLighting)
                && (holdSavedLighting || store.Live == null) && TryLoadSavedLighting();
            appliedSavedLighting = (savedLighting, holdSavedLighting);
            bool wasHeld = isHeld;
            isHeld = Lighting != null && (settings.frozen || holdSavedLighting && !store.ShowsLive);
            if (isHeld) store.Freeze();
            hasSwitched = false;
            bool hasNewLive = estimators.Inbox != null && store.TryTakeFrom(estimators.Inbox, out hasSwitched);
            return !isHeld && (hasNewLive || wasHeld) && store.TryShowLive() || isNew;
        }

        void TakeCutout(double nowS)
        {
            if (estimators.InGame?.Hands is HandsWorker worker && worker.Cutouts.TryTake())
                (hands ??= new HandsDrawer()).SetGraphCutout(worker.Cutouts.ReadBuffer, nowS);
            else if (estimators.Inbox != null && estimators.Inbox.Hands.TryTake())
                (hands ??= new HandsDrawer()).SetCutout(estimators.Inbox.Hands.ReadBuffer, settings.hands, nowS);
        }

        bool TryLoadSavedLighting()
        {
            if (savedLighting == null) return false;
            try { store.Load(savedLighting.bytes); }
            catch (InvalidDataException error)
            {
                Debug.LogError($"roomlight: {savedLighting.name}: {error.Message}", this);
                return false;
            }
            return true;
        }

        void ApplyLighting(double nowS, bool wasLit)
        {
            if (scene == null || !scene.IsForActiveScene)
            {
                scene?.Dispose();
                // A scene that starts with a lighting must not show its own reflections first.
                scene = new SceneLighting(blocksForFirstBake: wasLit);
            }
            bool followsHead = store.ShowsLive && (IsConnected || IsRunningInGame);
            SpaceTransform spaceToWorld = SpaceTransform.FindForLighting(Lighting.Frame, trackingSpace, followsHead);
            float elapsedS = (float)(nowS - lastStepS);
            scene.Apply(store, settings, keyLight, spaceToWorld, nowS, elapsedS);
            foreach (RoomLightPoint point in RoomLightPoint.All)
                point.Apply(store, settings.Rules, spaceToWorld, elapsedS);
        }

        void SetGreeting(Wire.Greeting next)
        {
            if (next == greeting) return;
            bool wasConnected = IsConnected;
            greeting = next;
            if (next != null && next.WantsPoses && headset.IsRunning && !headset.IsOnFloor)
                Debug.LogWarning("roomlight: set the Tracking Origin Mode to Floor, as the sidecar's is.", this);
            if (wasConnected)
            {
                reportedProblem = null;
                disconnected.Invoke();
            }
            if (IsConnected) connected.Invoke();
        }
    }
}
