"""One headset's pipeline, the two worker threads that run it, and its subscribers."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.lighting import CueEstimate, Lighting
from roomlight.server.frame_admission import FrameAdmission
from roomlight.server.latest_value_queue import LatestValueQueue
from roomlight.server.limits import MAX_POINTS
from roomlight.server.neutral_lighting import NEUTRAL_LIGHTING
from roomlight.server.rate_meter import RateMeter
from roomlight.server.subscriber import Subscriber
from roomlight.server.uniform_points import assign_uniform_points
from roomlight.server.updates import HandsUpdate, LightingUpdate
from roomlight.v1 import lighting_pb2 as pb

log = logging.getLogger(__name__)

OnRecentre = Callable[[str, np.ndarray | None], None]


class StreamPipeline(Protocol):
    """The members of `roomlight.Pipeline` that the server uses."""

    @property
    def cues(self) -> Sequence[str]: ...
    @property
    def evidence(self) -> Mapping[str, CueEstimate]: ...
    def compute_mattes(self, frame: Frame) -> tuple[np.ndarray, ...]: ...
    def estimate_light(self, frame: Frame, mattes: tuple[np.ndarray, ...]) -> Lighting: ...
    def recentre(self, old_to_new: np.ndarray | None) -> None: ...
    def set_points(self, points: Mapping[str, np.ndarray]) -> None: ...


@dataclass(frozen=True, eq=False)
class Job:
    """A frame that is queued or being processed."""

    frame: Frame
    info: pb.FrameInfo
    pusher_id: str = ""
    arrival_time_s: float = field(default_factory=time.perf_counter)
    mattes: tuple[np.ndarray, ...] = ()
    generation: int = 0
    """The stream's generation at submission. Results of an older generation are discarded."""


class Stream:
    """Hands and lighting run on separate threads, so that a slow cue never delays the hands."""

    def __init__(self, name: str, pipeline: StreamPipeline, on_recentre: OnRecentre | None = None) -> None:
        self.name, self.pipeline, self._on_recentre = name, pipeline, on_recentre
        self.subscribers: tuple[Subscriber, ...] = ()
        self.has_subscribers = threading.Event()
        self.hands_meter, self.light_meter = RateMeter(), RateMeter()
        self.last_frame_time_s: float | None = None
        """When the latest frame arrived, on `time.perf_counter`. None before the first frame."""
        self.latest_job: Job | None = None
        self._admission = FrameAdmission()
        self._estimate: LightingUpdate | None = None
        self._override: Lighting | None = None
        self._points_by_owner: dict[object, Mapping[str, np.ndarray]] = {}
        self._generation = 0
        self._estimator_lock = threading.Lock()  # Acquired before `_state_lock`.
        self._state_lock = threading.RLock()
        self._hands_queue: LatestValueQueue[Job] = LatestValueQueue()
        self._lighting_queue: LatestValueQueue[Job] = LatestValueQueue()
        self._threads = [
            threading.Thread(target=_run_worker, args=stage, name="roomlight stream", daemon=True)
            for stage in ((self._hands_queue, self._compute_mattes), (self._lighting_queue, self._estimate_light))
        ]
        for thread in self._threads:
            thread.start()

    @property
    def latest_lighting(self) -> LightingUpdate | None:
        """The override if there is one, else the latest estimate."""
        with self._state_lock:
            if (override := self._override) is None:
                return self._estimate
            override = assign_uniform_points(override, _merge_points(self._points_by_owner))
            space = (self._estimate.lighting if self._estimate else override).space
            info = self.latest_job.info if self.latest_job else pb.FrameInfo()
            return LightingUpdate(replace(override, space=space), info)

    @property
    def is_overridden(self) -> bool:
        return self._override is not None

    def admit_frame(self, call: object, client_id: str, capture_time_s: float) -> float:
        """Returns a pushed frame's stream time. A change of client resets the estimate, which is of another room."""
        with self._state_lock:
            is_client_change = self._admission.is_client_change(call, client_id)
            stream_time_s = self._admission.admit_frame(call, client_id, capture_time_s)
            if is_client_change:
                self._discard_results()
                self.latest_job = None
        if is_client_change:
            with self._estimator_lock:
                self.pipeline.recentre(None)
        return stream_time_s

    def release_call(self, call: object) -> None:
        """Release the lease and the points of a Push call that has ended."""
        with self._state_lock:
            self._admission.release_lease(call)
            self.set_points(call, {})

    def submit(self, job: Job) -> None:
        self.last_frame_time_s = job.arrival_time_s
        self._hands_queue.put(replace(job, generation=self._generation))

    def subscribe(self, subscriber: Subscriber) -> None:
        with self._state_lock:
            self.subscribers += (subscriber,)
            self.has_subscribers.set()
            if update := self._get_stored_lighting(subscriber):
                subscriber.send_lighting(update)

    def unsubscribe(self, subscriber: Subscriber) -> None:
        subscriber.queue.close()
        with self._state_lock:
            self.subscribers = tuple(other for other in self.subscribers if other is not subscriber)
            if not self.subscribers:
                self.has_subscribers.clear()

    def recentre(self, old_to_new: np.ndarray | None) -> None:
        """Frames in flight are dropped, since their poses are in the old tracking space."""
        with self._estimator_lock, self._state_lock:
            self._discard_results()
            self.pipeline.recentre(old_to_new)
        if self._on_recentre:
            self._on_recentre(self.name, old_to_new)

    def set_points(self, owner: object, points: Mapping[str, np.ndarray]) -> None:
        """Replace the points that `owner` has registered."""
        with self._state_lock:
            by_owner = {key: value for key, value in {**self._points_by_owner, owner: points}.items() if value}
            merged = _merge_points(by_owner)
            if len(merged) > MAX_POINTS:
                raise RoomlightError(f"The stream would have {len(merged)} points; the limit is {MAX_POINTS}.")
            if points or owner in self._points_by_owner:
                self.pipeline.set_points(merged)
            self._points_by_owner = by_owner

    def set_override(self, lighting: Lighting | None) -> None:
        """Send `lighting` instead of the estimate. None restores the estimate, or `NEUTRAL_LIGHTING` without one."""
        with self._state_lock:
            if lighting is self._override:
                return
            self._override = lighting
            neutral = LightingUpdate(NEUTRAL_LIGHTING, pb.FrameInfo())
            for subscriber in self.subscribers:
                subscriber.send_lighting(self._get_stored_lighting(subscriber) or neutral)

    def close(self) -> None:
        self._hands_queue.close()
        self._lighting_queue.close()
        for subscriber in self.subscribers:
            self.unsubscribe(subscriber)
        for thread in self._threads:
            thread.join(timeout=1)

    def _discard_results(self) -> None:
        self._generation += 1
        self._estimate = None

    def _get_stored_lighting(self, subscriber: Subscriber) -> LightingUpdate | None:
        is_readable = self.is_overridden or self._admission.may_read_stored_estimate(subscriber.request.client_id)
        return self.latest_lighting if is_readable else None

    def _compute_mattes(self, job: Job) -> None:
        job = self.latest_job = replace(job, mattes=self.pipeline.compute_mattes(job.frame))
        try:
            recipients = [(s, s.needs_color(job.pusher_id)) for s in self.subscribers if not s.request.skip_hands]
            if recipients and job.generation == self._generation:
                include_color = any(needs_color for _, needs_color in recipients)
                update = HandsUpdate.from_mattes(job.frame, job.mattes, job.info, include_color)
                for subscriber, needs_color in recipients:
                    subscriber.queue.put(update.with_color if needs_color else update.alpha_only)
            self.hands_meter.record_event(job.arrival_time_s)
        finally:
            self._lighting_queue.put(job)  # Queued last, so that the cues do not compete with this frame's hands.

    def _estimate_light(self, job: Job) -> None:
        with self._estimator_lock:
            if job.generation != self._generation:
                return
            lighting = self.pipeline.estimate_light(job.frame, job.mattes)
        with self._state_lock:
            if job.generation != self._generation:
                return
            self._estimate = LightingUpdate(lighting, job.info)
            update = self.latest_lighting or self._estimate
            for subscriber in self.subscribers:
                subscriber.send_lighting(update)
        self.light_meter.record_event(job.arrival_time_s)


def _run_worker(jobs: LatestValueQueue[Job], process_job: Callable[[Job], None]) -> None:
    last_error = None
    for job in jobs:
        try:
            process_job(job)
        except Exception as error:  # A failure drops one frame. Repeats of the same error are logged once.
            if repr(error) != last_error:
                log.error("A frame was dropped: %s", error, exc_info=not isinstance(error, RoomlightError))
            last_error = repr(error)


def _merge_points(points_by_owner: Mapping[object, Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: position for points in points_by_owner.values() for name, position in points.items()}
