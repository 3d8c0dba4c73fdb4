using System;
using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>Holds the latest received lighting and the one on display, across reconnections.</summary>
    sealed class LightingStore
    {
        Panoramas livePanoramas;
        Inbox lastInbox;
        uint lastSwitchCount;

        /// <summary>The latest received; null before the first. The object is reused.</summary>
        public Lighting Live { get; private set; }

        /// <summary>The one on display; null before the first. The object is reused.</summary>
        public Lighting Lighting { get; private set; }

        /// <summary>Those of <see cref="Lighting"/>; null before the first.</summary>
        public Panoramas Panoramas { get; private set; }

        /// <summary>
        /// Incremented for each new pair of panoramas. The wire's shape_id restarts with each sidecar.
        /// </summary>
        public int PanoramaVersion { get; private set; }

        public bool ShowsLive => Live != null && Lighting == Live;

        /// <summary>
        /// Returns whether <see cref="Live"/> changed. That recycles the previous one, so call either
        /// <see cref="Freeze"/> before or <see cref="TryShowLive"/> after.
        /// </summary>
        /// <param name="hasSwitched">Whether its switch count is above that of the inbox's previous one.</param>
        public bool TryTakeFrom(Inbox inbox, out bool hasSwitched)
        {
            bool isNew = inbox.Lighting.TryTake();
            hasSwitched = isNew && inbox == lastInbox && inbox.Lighting.ReadBuffer.SwitchCount > lastSwitchCount;
            if (inbox.Panoramas.TryTake())
            {
                livePanoramas = inbox.Panoramas.ReadBuffer;
                if (ShowsLive) SetPanoramas(livePanoramas);
            }
            if (!isNew) return false;
            (Live, lastInbox) = (inbox.Lighting.ReadBuffer, inbox);
            lastSwitchCount = Live.SwitchCount;
            return true;
        }

        public bool TryShowLive()
        {
            if (Live == null) return false;
            Lighting = Live;
            if (livePanoramas != null && Panoramas != livePanoramas) SetPanoramas(livePanoramas);
            return true;
        }

        /// <summary>Replaces a live lighting on display with a copy.</summary>
        public void Freeze()
        {
            if (ShowsLive) Load(Save());
        }

        public byte[] Save() =>
            SavedLighting.Save(
                Lighting ?? throw new InvalidOperationException("There is no light to save yet."), Panoramas);

        /// <summary>Null before the first live lighting.</summary>
        public byte[] SaveLive() => Live == null ? null : SavedLighting.Save(Live, livePanoramas);

        public void Load(ReadOnlySpan<byte> file)
        {
            (Lighting, Panoramas) = SavedLighting.Load(file);
            PanoramaVersion++;
        }

        public PointLighting FindPoint(string name)
        {
            for (int i = 0; Lighting != null && i < Lighting.Points.Count; i++)
                if (Lighting.Points[i].Name == name) return Lighting.Points[i];
            return null;
        }

        void SetPanoramas(Panoramas panoramas) => (Panoramas, PanoramaVersion) = (panoramas, PanoramaVersion + 1);
    }
}
