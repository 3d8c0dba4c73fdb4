import json
import sys

import pytest
from typer.testing import CliRunner

from roomlight import Pipeline
from roomlight.bench.cases import LARGE_SIZE, SMALL_SIZE
from roomlight.bench.timing import WARM_UP_COUNT
from roomlight.cli import app
from tests.light import demo


def test_each_case_runs_the_work_that_it_names_and_is_compared_with_its_peer(monkeypatch):
    runs, process = {}, Pipeline.process

    def record_result(pipeline, frame):
        result = process(pipeline, frame)
        runs.setdefault(pipeline, []).append((frame.rgb.shape[1::-1], result))
        return result

    monkeypatch.setattr(Pipeline, "process", record_result)
    arguments = ["bench", "--frames", "2", "--baseline", sys.executable, "--json"]
    rows = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)

    cases = [(len(pipeline.cues), results[0][0], len(results)) for pipeline, results in runs.items()]
    expected = 2 * [(1, SMALL_SIZE)] + 2 * [(1, LARGE_SIZE)] + 3 * [(4, LARGE_SIZE)]
    assert cases == [(cue_count, size, WARM_UP_COUNT + 2) for cue_count, size in expected]
    for results in list(runs.values())[:-1]:  # The last is a video, which has no poses.
        assert results[-1][1].mattes[0].any() and demo.compute_key_error_deg(results[-1][1].lighting) < 30
    compared = [row for row in rows if row["peer"] == "R"]
    assert len(compared) == 15 and sum(row["peer"] == "baseline" for row in rows) == 2
    assert [row["times_as_fast"] * row["value"] for row in compared] == pytest.approx([rows[0]["value"]] * 15)
