using System;
using System.IO;
using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;
    using Roomlight.Wire;

    /// <summary>The connection settings. Changing one reconnects.</summary>
    [Serializable]
    public sealed class Link
    {
        internal const string PairingResource = "roomlight_pairing";

        [Tooltip("Off, only saved lighting is shown, unless the mode is In Game.")]
        public bool connect = true;

        [Tooltip("Use Resources/roomlight_pairing.json, if `roomlight pair` has written one.")]
        public bool usePairing = true;

        [Tooltip("On this machine, or forwarded by adb. A pairing file adds a second address.")]
        public int port = Address.DefaultPort;

        [Tooltip("A name for this headset, when several share a sidecar.")]
        public string stream = "";

        /// <summary>Null when the link is off. Throws <see cref="InvalidDataException"/>.</summary>
        internal SidecarClient Open(EstimatorMode mode, Settings settings) => !IsOn(mode) ? null : new SidecarClient(
            new SubscribeRequest
            {
                Stream = stream ?? "",
                ClientName = $"Unity {Application.unityVersion}, {Application.productName}",
                SkipHands = settings.hands == HandsMode.Off,
                SkipPanoramas = !settings.reflections,
            },
            ListAddresses());

        /// <summary>The inputs of <see cref="Open"/>, for detecting a change.</summary>
        internal (EstimatorMode, bool, bool, int, string, bool, bool) GetOptions(
            EstimatorMode mode, Settings settings) =>
            (mode, connect, usePairing, port, stream, settings.hands == HandsMode.Off, settings.reflections);

        /// <summary>A release build holds a pairing only if the developer has defined a symbol for it.</summary>
        bool IsOn(EstimatorMode mode)
        {
            if (!connect || Release.IsOffline || mode == EstimatorMode.InGame) return false;
            bool isDesktopDebug = Debug.isDebugBuild && Application.platform != RuntimePlatform.Android;
            return mode == EstimatorMode.Sidecar || isDesktopDebug || LoadPairingFile() != null;
        }

        TextAsset LoadPairingFile() => usePairing ? Resources.Load<TextAsset>(PairingResource) : null;

        /// <summary>
        /// A paired project always uses TLS. On Android any app may listen on loopback, so plaintext is never used.
        /// </summary>
        Address[] ListAddresses()
        {
            var loopback = new Address(port);
            TextAsset file = LoadPairingFile();
            if (file == null && Application.platform == RuntimePlatform.Android)
                throw new InvalidDataException(
                    "This build has no pairing, which Android requires. Run `roomlight pair PROJECT`, "
                    + "tick Use Pairing, then make a Development Build.");
            if (file == null) return new[] { loopback };
            try
            {
                Pairing pairing = JsonUtility.FromJson<Pairing>(file.text) ?? new Pairing();
                var paired = new Address(pairing);
                bool isLoopback = paired.ToString() == loopback.ToString();
                return isLoopback ? new[] { paired } : new[] { new Address(pairing, port), paired };
            }
            catch (Exception error) when (error is ArgumentException || error is InvalidDataException)
            {
                throw new InvalidDataException($"{PairingResource}.json: {error.Message} Run `roomlight pair` again.");
            }
        }
    }
}
