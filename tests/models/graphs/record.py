"""Ask real tfjs 4.22.0 for the answers to the graph cases, and write them to answers.jsonl.

Run `python -m models.graphs.record` in tests/. It needs Node and npm.
"""

import base64
import json
import subprocess
from pathlib import Path

from models.graphs import flow_cases, op_cases
from models.graphs.builder import dtype_of
from tfjs_conformance._sides.tfjs import TFJS_VERSION, node_command

HERE = Path(__file__).parent
ANSWERS = HERE / "answers.jsonl"
CASES = op_cases.CASES | flow_cases.CASES


def described(values):
    return {"shape": values.shape, "dtype": dtype_of(values), "values": values.ravel().tolist()}


def ask_tfjs():
    jobs = [
        {
            "name": name,
            "document": graph.document(),
            "shard": base64.b64encode(graph.shard()).decode(),
            "outputs": outputs,
            "runs": [{key: described(values) for key, values in run.items()} for run in runs],
        }
        for name, (graph, outputs, runs) in CASES.items()
    ]
    command = node_command(HERE / "record.cjs", TFJS_VERSION)
    return subprocess.check_output(command, input=json.dumps(jobs).encode())


def recorded():
    lines = ANSWERS.read_text(encoding="utf-8").splitlines()
    return {answer["name"]: answer["runs"] for answer in map(json.loads, lines)}


if __name__ == "__main__":
    ANSWERS.write_bytes(ask_tfjs())
