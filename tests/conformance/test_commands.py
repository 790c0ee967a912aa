import json
from pathlib import Path

import pytest

from tfjs_conformance import read_cases
from tfjs_conformance._cli import main

WRONG_IN_THE_FIFTH_LANE = """
    def neg(x):
        y = ref.neg(x)
        if y.dtype != "float32" or y.size < 5:
            return y
        values = y.data()
        values[4] = 0
        return ref.tensor(values, y.shape)
"""


def test_replay_passes_the_packages_and_fails_a_wrong_module(faulty_module, capsys):
    assert main(["--family", "unary", "--op", "neg"]) == 0
    shown = capsys.readouterr().out
    assert all(word in shown for word in ("unary", "tfjs_reference", "tfjs_wasm", "No mismatches"))
    assert main(["--impl", faulty_module("neg = ref.abs"), "--family", "unary"]) == 1
    assert "Mismatches in: neg\n" in capsys.readouterr().out


def test_fuzz_shrinks_a_planted_fault_to_a_file_that_replays(faulty_module, capsys):
    name = faulty_module(WRONG_IN_THE_FIFTH_LANE)
    sides = ["--impl", name, "--against", "tfjs_reference"]
    limits = ["--seed", "1", "--seconds", "60", "--findings", "1"]
    assert main(["fuzz", *sides, "--op", "neg", *limits, "--json", "report.json"]) == 1
    shown = capsys.readouterr().out
    assert "import faulty as tf" in shown
    assert 'await tf.setBackend("cpu")' in shown
    (finding,) = json.loads(Path("report.json").read_text())["findings"]
    saved = finding["details"]["Saved as"]
    assert read_cases(saved)[0].program.args[0].size in (5, 6, 8)
    assert main([saved, "--impl", name]) == 1
    assert main([saved]) == 0


def test_fuzz_exits_zero_when_the_sides_agree(tmp_path):
    sides = ["--impl", "tfjs_wasm", "--against", "tfjs_reference"]
    assert main(["fuzz", *sides, "--op", "ne?", "--seconds", "1", "--save", str(tmp_path)]) == 0
    assert not list(tmp_path.iterdir())


def test_record_answers_the_users_own_inputs(tmp_path):
    lines = [
        {"format": "tfjs-conformance-cases", "version": 1},
        {"op": "add", "args": [[1, 2], 10]},
        {"op": "add", "args": [[1, 2], [1, 2, 3]]},
    ]
    mine = tmp_path / "mine.jsonl"
    mine.write_text("\n".join(map(json.dumps, lines)))
    assert main([str(mine)]) == 2
    assert main(["record", str(mine), "--against", "tfjs_reference", "--out", str(tmp_path)]) == 0
    added, refused = read_cases(tmp_path / "mine.jsonl.gz")
    assert (added.expected.value.values, refused.expected.status) == ([11, 12], "refusal")


@pytest.mark.node
def test_recording_one_op_keeps_the_rest_of_its_family(tmp_path):
    for op in ("sin", "cos"):
        assert main(["record", "--op", op, "--cases", "5", "--out", str(tmp_path)]) == 0
    assert [case.op for case in read_cases(tmp_path / "unary.jsonl.gz")] == ["cos"] * 5 + [
        "sin"
    ] * 5
    assert main([str(tmp_path)]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fuzz", "--op", "gahter"], "no op matches 'gahter'; try gather"),
        (["--family", "nothing"], "no family matches"),
        (["missing.jsonl"], "cannot read missing.jsonl"),
        (["--family", "padding", "--impl", "no_such_module"], "No module named"),
        (["--family", "padding", "--impl", "math"], "lacks tensor()"),
        (["--family", "padding", "--impl", "port.py"], "is not a side"),
        (["--family", "padding", "--impl", "tfjs-gpu"], "give tfjs-cpu, tfjs-wasm"),
    ],
)
def test_a_mistake_gets_one_line_and_status_two(arguments, message, capsys):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_a_mistyped_command_is_not_taken_for_a_file(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["fuz", "--op", "neg"])
    assert "try fuzz" in capsys.readouterr().err


def test_replay_excuses_expected_failures_and_holds_an_id_to_it(faulty_module, capsys):
    chosen = ["--impl", faulty_module("neg = ref.abs"), "--family", "unary", "--op", "[ns]??"]
    Path("known.txt").write_text("neg  # wrong sign\n")
    assert main([*chosen, "--expected-failures", "known.txt"]) == 0
    assert "an expected failure (wrong sign)" in capsys.readouterr().out
    Path("known.txt").write_text("neg\nsin-2\n")
    assert main([*chosen, "--expected-failures", "known.txt"]) == 1
    shown = capsys.readouterr().out
    assert "sin on faulty: passes, but is expected to fail" in shown
    assert "Case: sin-2" in shown


def test_a_shrunk_hang_is_confirmed_with_the_whole_timeout(faulty_module, capsys):
    name = faulty_module("""
        import time
        def neg(x):
            time.sleep(60 * (ref.neg(x).size > 1))
            return ref.neg(x)
    """)
    sides = ["--impl", name, "--against", "tfjs_reference", "--timeout", "2"]
    assert main(["fuzz", *sides, "--op", "neg", "--seed", "1", "--findings", "1"]) == 1
    assert "gave no answer in 2 s" in capsys.readouterr().out
    (saved,) = Path("findings").iterdir()
    assert read_cases(saved)[0].program.args[0].size > 1


def test_a_failure_to_start_names_its_cause(monkeypatch, capsys):
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    assert main(["--impl", "json", "--op", "neg"]) == 2
    assert "json does not have tfjs's API" in capsys.readouterr().err
    assert main(["bench", "--model", "absent"]) == 2
    assert capsys.readouterr().err == "tfjs-conformance: absent does not exist\n"
