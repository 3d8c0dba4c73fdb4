"""The peers. Each runs in a separate process, so that its threads do not affect other cases."""

import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from roomlight.bench.timing import measure_median_ms
from roomlight.errors import RoomlightError

_THREAD_COUNT = 2

# MediaPipe needs older NumPy and protobuf than roomlight does, so it cannot share an environment or any code.
_MEDIAPIPE = """
import sys, time, mediapipe, numpy
hands, durations_s = mediapipe.solutions.hands.Hands(), []
for image in numpy.load(sys.argv[1]):
    start = time.perf_counter()
    hands.process(image)
    durations_s.append(time.perf_counter() - start)
print(1000 * numpy.mean(durations_s[8:]))
"""


def _run_measurement(*command: str | Path) -> list[float]:
    try:
        process = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise RoomlightError(f"The interpreter {command[0]} cannot be run: {error.strerror}.") from error
    if process.returncode:
        last_line = process.stderr.strip().rpartition("\n")[2]
        raise RoomlightError(f"Timing a peer with {command[0]} failed: {last_line}")
    return [float(number) for number in process.stdout.splitlines()[-1].split()]


def measure_mediapipe_ms(python: Path, images: list[np.ndarray]) -> float:
    with tempfile.TemporaryDirectory() as directory:
        np.save(path := Path(directory) / "images.npy", images)
        return _run_measurement(python, "-c", _MEDIAPIPE, path)[0]


def measure_cpu_times_ms(python: Path, source: Path, frame_count: int) -> list[float]:
    """The two figures of `cpu_time.py`, for the version of roomlight that `python` imports."""
    return _run_measurement(python, "-P", Path(__file__).with_name("cpu_time.py"), source, str(frame_count))


def measure_resnet_ms() -> list[float] | None:
    """The hands paper's ResNet-50 at 512x256, in PyTorch and in ONNX Runtime. None without the "bench" extra."""
    return _run_measurement(sys.executable, "-m", __name__) if all(map(find_spec, ("timm", "onnxscript"))) else None


def _time_resnet() -> None:
    import onnxruntime
    import timm
    import torch

    torch.set_num_threads(_THREAD_COUNT)
    network, image = timm.create_model("resnet50", num_classes=100).eval(), torch.rand(1, 3, 256, 512)
    with torch.inference_mode():
        eager_ms = measure_median_ms(lambda: network(image))
    program = torch.onnx.export(network, (image,), input_names=["image"], dynamo=True, verbose=False)
    assert program is not None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _THREAD_COUNT
    session = onnxruntime.InferenceSession(program.model_proto.SerializeToString(), options)
    print(eager_ms, measure_median_ms(lambda: session.run(None, {"image": image.numpy()})))


if __name__ == "__main__":
    _time_resnet()
