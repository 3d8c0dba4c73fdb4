using System;
using System.Collections.Generic;
using System.IO;
using Unity.Collections;
using UnityEngine;

namespace Roomlight
{
    using Roomlight.Core;

    /// <summary>Loads the graphs' files asynchronously from Resources, which also works inside an APK.</summary>
    sealed class GraphLoader : IDisposable
    {
        public const string ResourceDirectory = "roomlight/", ManifestName = "manifest.json";

        public readonly GraphFiles Files;

        // The self-test and the estimator share the assets, so only the last loader may unload them.
        static int openCount;

        readonly Dictionary<string, ResourceRequest> requests = new();
        // Holding each asset protects its bytes from Resources.UnloadUnusedAssets.
        readonly Dictionary<string, (TextAsset asset, NativeArray<byte> bytes)> contents = new();
        bool isDisposed;

        /// <summary>Throws <see cref="InvalidDataException"/> if the manifest is missing or invalid.</summary>
        public GraphLoader(bool includesSteps)
        {
            var manifest = Resources.Load<TextAsset>(ResourceDirectory + ManifestName);
            if (manifest == null) throw CreateMissingFileError(ManifestName);
            try { Files = new GraphFiles(JsonUtility.FromJson<GraphManifest>(manifest.text), ReadFile); }
            catch (ArgumentException)
            {
                throw new InvalidDataException($"{ManifestName} is not valid JSON. {GraphFiles.InstallHint}");
            }
            foreach (GraphEntry graph in Files.Graphs)
                foreach (string name in new[] { graph.file, graph.data_file, includesSteps ? graph.step_file : null })
                    if (!string.IsNullOrEmpty(name))
                        requests[name] = Resources.LoadAsync<TextAsset>(ResourceDirectory + name);
            openCount++;
        }

        /// <summary>Once it has returned true, <see cref="Files"/> can be read.</summary>
        public bool TryFinishLoading()
        {
            foreach (ResourceRequest request in requests.Values)
                if (!request.isDone) return false;
            // GetData does not copy the file to the managed heap, which never shrinks.
            foreach (var (name, request) in requests)
                if (request.asset is TextAsset asset) contents[name] = (asset, asset.GetData<byte>());
            return true;
        }

        /// <summary>Call only when no thread reads <see cref="Files"/>.</summary>
        public void Dispose()
        {
            if (isDisposed) return;
            isDisposed = true;
            if (--openCount == 0)
                foreach (var (asset, _) in contents.Values) Resources.UnloadAsset(asset);
            contents.Clear();
        }

        ReadOnlySpan<byte> ReadFile(string name) => contents.TryGetValue(name, out var file)
            ? file.bytes.AsReadOnlySpan() : throw CreateMissingFileError(name);

        static Exception CreateMissingFileError(string name) =>
            new InvalidDataException($"Resources/{ResourceDirectory}{name} is missing. {GraphFiles.InstallHint}");
    }
}
