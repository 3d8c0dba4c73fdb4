using System;
using UnityEngine;

namespace Roomlight
{
    public enum EstimatorMode
    {
        /// <summary>A sidecar while one answers, else in the game. A release build does not look for one.</summary>
        Automatic,
        InGame,
        Sidecar,
    }

    /// <summary>The settings of the estimator that runs inside the game.</summary>
    [Serializable]
    public sealed class InGameSettings
    {
        [Range(0, 1), Tooltip("The fraction of one core that the light may use. Over it, updates slow. 0 is no limit.")]
        public float cpuBudget = 0.25f;

        [Tooltip("Also cut out the real hands, on a second thread. It is not part of the CPU budget.")]
        public bool hands;
    }
}
