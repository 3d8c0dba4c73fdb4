using System.Collections.Generic;
using System.IO;
using System.Threading.Tasks;
using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Runs each graph on its recorded step on this device, and logs its error and its time.</summary>
    [AddComponentMenu("roomlight/Self Test")]
    public sealed class SelfTest : MonoBehaviour
    {
        readonly List<string> lines = new List<string>();
        GraphLoader loader;
        Task<bool> check;

        /// <summary>A line for each graph, then the verdict. Null until the test has finished.</summary>
        public string Report { get; private set; }

        public bool HasPassed { get; private set; }

        void Update()
        {
            if (Report != null) return;
            try
            {
                loader ??= new GraphLoader(includesSteps: true);
                if (check == null && loader.TryFinishLoading()) check = Task.Run(CheckGraphs);
                if (check == null || !check.IsCompleted) return;
                HasPassed = check.GetAwaiter().GetResult();
            }
            catch (InvalidDataException error) { lines.Add(error.Message); }
            loader?.Dispose();
            lines.Add(HasPassed ? "The self-test passed." : "The self-test failed.");
            Report = string.Join("\n", lines);
            Debug.Log("roomlight: " + Report, this);
        }

        void OnDestroy()
        {
            if (check != null) Task.WaitAny(check);
            loader?.Dispose();
        }

        bool CheckGraphs() => StepChecker.CheckGraphs(loader.Files, lines);
    }
}
