using System;
using System.IO;
using System.Threading;

namespace Roomlight.Core
{
    /// <summary>A thread that loads graphs into a native estimator, then runs it on an outbox's items.</summary>
    abstract class EstimatorWorker : IDisposable
    {
        public readonly Outbox Outbox = new Outbox();

        /// <summary>Held by the worker while it uses the estimator.</summary>
        protected readonly object EstimatorLock = new object();

        Thread thread;
        volatile bool isStopped, isLoaded, hasFailed;
        volatile string problem;

        public bool IsLoaded => isLoaded;

        /// <summary>Whether the worker has stopped because of <see cref="Problem"/>.</summary>
        public bool HasFailed => hasFailed;

        public bool HasReadFiles => isLoaded || hasFailed;

        /// <summary>The latest error; null when there is none.</summary>
        public string Problem { get => problem; protected set => problem = value; }

        protected NativeEstimator Estimator { get; private set; }

        public void Start(GraphFiles files)
        {
            thread = new Thread(() => RunUntilStopped(files))
            {
                Name = "roomlight graphs", IsBackground = true, Priority = ThreadPriority.BelowNormal,
            };
            thread.Start();
        }

        /// <summary>Waits for the native call in progress.</summary>
        public void Dispose()
        {
            isStopped = true;
            Outbox.WakeSignal.Set();
            thread?.Join();
            isLoaded = false;
            Estimator?.Dispose();
        }

        /// <summary>How many of the manifest's graphs to load, from the first.</summary>
        protected virtual int GetGraphCount(GraphEntry[] graphs) => graphs.Length;

        protected virtual void OnLoaded() { }

        /// <summary>Returns the time until the next call that needs no signal, in milliseconds, or Infinite.</summary>
        protected abstract int ProcessOutbox();

        void RunUntilStopped(GraphFiles files)
        {
            try
            {
                Estimator = new NativeEstimator();
                foreach (GraphEntry graph in files.Graphs.AsSpan(0, GetGraphCount(files.Graphs)))
                {
                    if (isStopped) return;
                    Estimator.LoadGraph(graph, files);
                }
                OnLoaded();
                isLoaded = true;
                while (!isStopped) Outbox.WakeSignal.WaitOne(ProcessOutboxOrReport());
            }
            catch (Exception error) // An exception that left this thread would terminate the game.
            {
                problem = "The in-game estimator has stopped. " + error.Message;
                hasFailed = true;
            }
        }

        int ProcessOutboxOrReport()
        {
            try
            {
                lock (EstimatorLock) return ProcessOutbox();
            }
            catch (InvalidDataException error)
            {
                problem = error.Message;
                return 0;
            }
        }
    }
}
