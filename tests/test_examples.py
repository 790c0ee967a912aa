"""Every example in a docstring or in the manual runs."""

import doctest
import inspect
import math
import re
from pathlib import Path

import pytest

import tfjs_reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *(p for p in sorted(ROOT.glob("docs/*.md")) if p.name != "api.md")]
NUMBER = re.compile(r"(-?\d+(?:\.\d*)?(?:e[-+]?\d+)?)")


class LastDigitsMayDiffer(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        if super().check_output(want, got, optionflags):
            return True
        wanted, found = (NUMBER.split("".join(text.split())) for text in (want, got))
        return wanted[::2] == found[::2] and all(
            math.isclose(float(a), float(b), rel_tol=1e-5, abs_tol=1e-6)
            for a, b in zip(wanted[1::2], found[1::2], strict=True)
        )


def run_doctest(text, name, namespace):
    test = doctest.DocTestParser().get_doctest(text, namespace, name, name, 0)
    test.globs = namespace
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    results = doctest.DocTestRunner(LastDigitsMayDiffer(), optionflags=flags).run(
        test, clear_globs=False
    )
    assert results.attempted, f"{name} has no example"
    assert not results.failed


def op_names():
    for name in tfjs_reference.__all__:
        value = getattr(tfjs_reference, name)
        if inspect.ismethod(value):
            yield name
        elif isinstance(value, tfjs_reference._core.namespace.Namespace):
            yield from (f"{name}.{k}" for k, v in vars(value).items() if inspect.ismethod(v))


@pytest.mark.parametrize("name", list(op_names()))
def test_docstring_example(tf, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    op = tf
    for part in name.split("."):
        op = getattr(op, part)
    run_doctest(inspect.getdoc(op) or "", name, {"tf": tf})


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```py" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_manual_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for kind, code in re.findall(
        r"^```(python|pycon)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        if kind == "python":
            exec(compile(code, page.name, "exec"), namespace)
        else:
            run_doctest(code, page.name, namespace)
