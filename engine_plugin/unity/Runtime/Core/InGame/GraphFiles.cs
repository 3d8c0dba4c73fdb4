#pragma warning disable CS0649 // JsonUtility assigns the fields.
using System;
using System.IO;
using System.Security.Cryptography;

namespace Roomlight.Core
{
    /// <summary>The fields of `manifest.json`, named as in the file.</summary>
    [Serializable]
    sealed class GraphManifest
    {
        public int version;
        public GraphEntry[] graphs;
    }

    [Serializable]
    sealed class GraphEntry
    {
        public string name, file, sha256, data_file, data_sha256, step_file;
        public float tolerance;
    }

    /// <summary>The manifest's graphs, and their files in memory. Any thread may read them.</summary>
    sealed class GraphFiles
    {
        public const string InstallHint = "Run `roomlight install unity` again.";

        /// <summary>Throws <see cref="InvalidDataException"/> if the file is missing.</summary>
        public delegate ReadOnlySpan<byte> FileReader(string fileName);

        public readonly GraphEntry[] Graphs;
        internal readonly FileReader Read;

        public GraphFiles(GraphManifest manifest, FileReader read)
        {
            if (manifest?.graphs == null || manifest.version != NativeMethods.ManifestVersion)
                throw new InvalidDataException(
                    $"manifest.json has version {manifest?.version}, and this package reads version "
                    + $"{NativeMethods.ManifestVersion}. {InstallHint}");
            (Graphs, Read) = (manifest.graphs, read);
        }

        internal unsafe ReadOnlySpan<byte> ReadVerified(string fileName, string expectedSha256)
        {
            ReadOnlySpan<byte> bytes = Read(fileName);
            if (!bytes.IsEmpty)
                fixed (byte* start = bytes)
                {
                    // Mono's span overload would copy the whole file to the managed heap.
                    using var stream = new UnmanagedMemoryStream(start, bytes.Length);
                    using var sha256 = new SHA256Managed();
                    string actual = BitConverter.ToString(sha256.ComputeHash(stream)).Replace("-", "");
                    if (actual.Equals(expectedSha256, StringComparison.OrdinalIgnoreCase)) return bytes;
                }
            throw new InvalidDataException(
                $"{fileName} is damaged: its SHA-256 is not the one in manifest.json. {InstallHint}");
        }
    }
}
