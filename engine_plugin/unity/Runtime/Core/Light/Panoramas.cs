using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>A lighting's two panoramas, which later messages omit while they are unchanged.</summary>
    sealed class Panoramas
    {
        public Panorama Whole = new Panorama(), Remainder = new Panorama();

        /// <summary>Swaps the panoramas out of a lighting. Returns false if it has none.</summary>
        public bool TryTakeFrom(Lighting lighting)
        {
            if (!lighting.HasPanorama) return false;
            (Whole, lighting.Panorama) = (lighting.Panorama, Whole);
            (Remainder, lighting.RemainderPanorama) = (lighting.RemainderPanorama, Remainder);
            lighting.HasPanorama = lighting.HasRemainderPanorama = false;
            return true;
        }
    }
}
