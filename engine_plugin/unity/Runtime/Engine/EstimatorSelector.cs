using System;
using System.Collections.Generic;
using System.IO;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Opens and closes the sidecar's link and the in-game estimator, according to the mode.</summary>
    sealed class EstimatorSelector : IDisposable
    {
        // Long enough for a running sidecar to answer, so that the graphs are not loaded in vain.
        const double SidecarTimeoutS = 1;

        (EstimatorMode, bool, bool, int, string, bool, bool)? linkOptions;
        string linkError;
        double inGameStartS;

        /// <summary>Null while the link is off.</summary>
        public SidecarClient Client { get; private set; }

        /// <summary>Null while the in-game estimator is off.</summary>
        public InGameHost InGame { get; private set; }

        /// <summary>The room that the next in-game estimator starts from, in this scene or a later one.</summary>
        public static byte[] CarriedRoom { get; set; }

        /// <summary>That of the estimator in use. Null if there is none.</summary>
        public Inbox Inbox => InGame?.Inbox ?? Client?.Inbox;

        public IFrameSink FrameSink => (IFrameSink)InGame ?? Client?.Outbox;

        /// <summary>The link's error is not a problem while the in-game estimator runs.</summary>
        public string Problem =>
            InGame?.Problem ?? (InGame != null && InGame.Light.IsLoaded ? null : linkError ?? Client?.Problem);

        /// <summary>Call on every frame.</summary>
        public void Update(RoomLight room, double nowS)
        {
            if (linkOptions != room.link.GetOptions(room.mode, room.settings)) Connect(room, nowS);
            bool isSidecarAbsent = Client == null || Client.Inbox.Greeting == null && nowS >= inGameStartS;
            bool usesInGame = !Release.IsOffline && (room.mode == EstimatorMode.InGame
                || room.mode == EstimatorMode.Automatic && room.link.connect && isSidecarAbsent);
            bool estimatesHands = room.inGame.hands && room.settings.hands != HandsMode.Off;
            if (!usesInGame || estimatesHands != (InGame?.Hands != null)) CloseInGame();
            if (!usesInGame) return;
            InGame ??= new InGameHost(estimatesHands);
            if (CarriedRoom != null) InGame.RestoreRoom(CarriedRoom);
            CarriedRoom = null;
            InGame.Update(room.inGame);
        }

        public void SetPoints(List<(string, System.Numerics.Vector3)> points)
        {
            Client?.Outbox.SetPoints(points);
            InGame?.Light.Outbox.SetPoints(points);
        }

        public void Recentre()
        {
            Client?.Outbox.Recentre();
            InGame?.Recentre();
        }

        public void Dispose()
        {
            Client?.Dispose();
            CloseInGame();
        }

        void Connect(RoomLight room, double nowS)
        {
            Client?.Dispose();
            (Client, linkError, linkOptions) = (null, null, room.link.GetOptions(room.mode, room.settings));
            inGameStartS = nowS + SidecarTimeoutS;
            try { Client = room.link.Open(room.mode, room.settings); }
            catch (InvalidDataException error) { linkError = error.Message; }
        }

        void CloseInGame()
        {
            if (InGame == null) return;
            CarriedRoom ??= InGame.Light.SaveRoom();
            InGame.Dispose();
            InGame = null;
        }
    }
}
