namespace Roomlight
{
    static class Release
    {
        /// <summary>
        /// The scripting define symbol that turns off the network and the camera. Saved lighting still works.
        /// </summary>
        public const string OfflineSymbol = "ROOMLIGHT_OFFLINE";

        public static bool IsOffline =>
#if ROOMLIGHT_OFFLINE
            true;
#else
            false;
#endif
    }
}
