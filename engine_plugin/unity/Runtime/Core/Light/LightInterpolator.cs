using Roomlight.Wire;

namespace Roomlight.Core
{
    /// <summary>
    /// The displayed lighting, which follows a plan by exponential smoothing, independent of the frame rate.
    /// </summary>
    sealed class LightInterpolator
    {
        public readonly Lamp[] Lamps = new Lamp[LightPlan.MaxLamps];
        public readonly Ambient Ambient = new Ambient();

        Space? space;

        public void Update(LightPlan plan, float weight)
        {
            // Snap on the first plan, and when the space changes.
            if (space != plan.Space) weight = 1;
            space = plan.Space;
            for (int i = 0; i < Lamps.Length; i++) Lamps[i].InterpolateTowards(plan.Lamps[i], weight);
            Ambient.InterpolateTowards(plan.Ambient, weight);
        }
    }
}
