using System.Diagnostics;

namespace Roomlight.Core
{
    /// <summary>The engine's clock, and an estimate of the sidecar clock's offset from it.</summary>
    public sealed class Clock
    {
        readonly (double roundTripS, double offsetS)[] exchanges = new (double, double)[8];
        int count;

        /// <summary>In seconds. All timestamps passed to the client use this clock.</summary>
        public static double Now => (double)Stopwatch.GetTimestamp() / Stopwatch.Frequency;

        internal void AddExchange(double sentS, double sidecarS, double receivedS)
        {
            lock (exchanges)
                exchanges[count++ % exchanges.Length] = (receivedS - sentS, sidecarS - (sentS + receivedS) / 2);
        }

        /// <summary>From the recent exchange with the shortest round trip. Null before the first.</summary>
        internal double? OffsetS
        {
            get
            {
                lock (exchanges)
                {
                    int best = 0;
                    for (int i = 1; i < count && i < exchanges.Length; i++)
                        if (exchanges[i].roundTripS < exchanges[best].roundTripS) best = i;
                    return count == 0 ? (double?)null : exchanges[best].offsetS;
                }
            }
        }
    }
}
