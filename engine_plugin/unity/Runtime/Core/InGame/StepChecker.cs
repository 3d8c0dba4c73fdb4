using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;

namespace Roomlight.Core
{
    /// <summary>Runs each graph on its recorded step, and compares the outputs with the recorded ones.</summary>
    static class StepChecker
    {
        /// <summary>Blocks for several seconds. Throws <see cref="InvalidDataException"/>.</summary>
        /// <param name="report">Receives one line for each graph.</param>
        /// <returns>Whether every error is within its tolerance.</returns>
        public static bool CheckGraphs(GraphFiles files, List<string> report)
        {
            using var estimator = new NativeEstimator();
            bool haveAllPassed = true;
            foreach (GraphEntry graph in files.Graphs)
            {
                estimator.LoadGraph(graph, files);
                var (error, timeS) = estimator.CheckStep(graph.name, Decompress(files.Read(graph.step_file)));
                bool hasPassed = error <= graph.tolerance;
                report.Add((hasPassed ? "PASS " : "FAIL ") + FormattableString.Invariant(
                    $"{graph.name}: error {error:g2} (tolerance {graph.tolerance:g2}), {1000 * timeS:f1} ms"));
                haveAllPassed &= hasPassed;
            }
            return haveAllPassed;
        }

        static byte[] Decompress(ReadOnlySpan<byte> gzip)
        {
            using var input = new GZipStream(new MemoryStream(gzip.ToArray()), CompressionMode.Decompress);
            using var output = new MemoryStream();
            input.CopyTo(output);
            return output.ToArray();
        }
    }
}
