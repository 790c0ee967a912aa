"""Ask real tfjs 4.22.0 for the answers to the graph cases, and write them to answers.jsonl.

Run `python -m models.graphs.record` in tests/, with `@tensorflow/tfjs` on NODE_PATH.
"""

import base64
import json
import subprocess
from pathlib import Path

from models.graphs import flow_cases, op_cases
from models.graphs.builder import dtype_of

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
    command = ["node", HERE / "record.cjs"]
    given = json.dumps(jobs).encode()
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout


def recorded():
    lines = ANSWERS.read_text(encoding="utf-8").splitlines()
    return {answer["name"]: answer["runs"] for answer in map(json.loads, lines)}


if __name__ == "__main__":
    ANSWERS.write_bytes(ask_tfjs())
