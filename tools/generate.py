"""Write the files that repeat the list of ops. With --check, only say whether they are fresh."""

import ast
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from op_catalog import REFERENCE, ROOT, OpModule, op_modules, without_first

NOTICE = "Written by tools/generate.py; do not edit."

CORE_EXPORTS = {
    "buffer": ["TensorBuffer"],
    "errors": [
        "TfjsError",
        "TfjsFileNotFoundError",
        "TfjsIndexError",
        "TfjsMemoryError",
        "TfjsTypeError",
        "TraceError",
    ],
    "tensor": ["Tensor"],
    "types": ["DType", "TensorLike"],
    "variable": ["Variable"],
}
WASM_EXPORTS = ["get_threads_count", "set_threads_count"]

# The ops that tfjs also offers as methods with the same parameters. `_core/operators.py` has the
# irregular ones.
CHAINED = """
    abs acos acosh add all any arg_max arg_min asin asinh atan atan2 atanh avg_pool batch_norm
    batch_to_space_nd broadcast_to cast ceil clip_by_value clone conv1d conv2d conv2d_transpose cos
    cosh cumprod cumsum depth_to_space depthwise_conv2d dilation2d div div_no_nan dot elu equal erf
    euclidean_norm exp expand_dims expm1 floor floor_div gather greater greater_equal is_finite
    is_inf is_nan leaky_relu less less_equal local_response_normalization log log1p log_sigmoid
    log_softmax log_sum_exp logical_and logical_not logical_or logical_xor mat_mul max max_pool
    maximum mean min minimum mirror_pad mod mul neg norm not_equal one_hot ones_like pad pool pow
    prelu prod reciprocal relu relu6 reshape reverse round rsqrt selu separable_conv2d sigmoid sign
    sin sinh slice softmax softplus space_to_batch_nd split sqrt square squared_difference squeeze
    step strided_slice sub sum tan tanh tile topk transpose unique unsorted_segment_sum unstack
    zeros_like image.resize_bilinear image.resize_nearest_neighbor spectral.fft spectral.ifft
    spectral.irfft spectral.rfft
"""

# Where tfjs's name is not simply ours in camel case.
TFJS_SPELLINGS = {
    "Nd$": "ND",
    "Nan$": "NaN",
    "^divNoNaN$": "divNoNan",
    "Lstm": "LSTM",
    "Rnn": "RNN",
    "ToRgb": "ToRGB",
    "^argwhere$": "whereAsync",
    "^(booleanMask|inTopK|setdiff1d)$": r"\1Async",
}


def qualified(module: OpModule, name: str) -> str:
    return f"{module.namespace}.{name}".lstrip(".")


def namespaces(modules: list[OpModule]) -> list[str]:
    return sorted({module.namespace for module in modules} - {""})


def namespace_source(modules: list[OpModule]) -> str:
    lines = [
        f'"""The class that binds every op to one engine. {NOTICE}"""',
        "from .._core.backend import Backend",
        "from .._core.engine import Engine",
        "from .._core.namespace import Namespace, bind" * bool(namespaces(modules)),
        *(f"from . import {module.name} as _{module.name}" for module in modules),
    ]
    for space in namespaces(modules):
        lines += [
            f"class {space.title()}(Namespace):",
            "    def __init__(self, tf: 'Ops') -> None:",
        ]
        for module in (m for m in modules if m.namespace == space):
            lines += [
                f"        self.{f.name} = bind(tf, _{module.name}.{f.name})"
                for f in module.functions
            ]
            lines += [f"        self.{name} = _{module.name}.{name}" for name in module.others]
    lines += [
        "class Ops(Engine):",
        "    def __init__(self, backend: Backend) -> None:",
        "        super().__init__(backend)",
        *(f"        self.{space} = {space.title()}(self)" for space in namespaces(modules)),
        "",
    ]
    for module in (m for m in modules if m.top_level):
        lines += [f"    {f.name} = _{module.name}.{f.name}" for f in module.functions]
    return "\n".join(lines)


def package_source(modules: list[OpModule], *, wasm: bool) -> str:
    base = "tfjs_reference" if wasm else ""
    imported = {f"{base}._core.{module}": names for module, names in CORE_EXPORTS.items()}
    imported |= {f"{base}._ops.{m.name}": m.others for m in modules if m.others and not m.namespace}
    if wasm:
        imported["._runtime.threads"] = WASM_EXPORTS
    bound = [f.name for m in modules if m.top_level for f in m.functions] + namespaces(modules)
    summary, backend = (
        ("on Rust SIMD kernels in WebAssembly", "._runtime.backend import WasmBackend")
        if wasm
        else ("in plain Python: the specification", "._kernels.backend import ReferenceBackend")
    )
    return "\n".join(
        [
            f'"""TensorFlow.js 4.22 {summary}."""',
            f"# {NOTICE}",
            *(f"from {module} import {', '.join(names)}" for module, names in imported.items()),
            f"from {base}._ops.namespace import Ops as _Ops",
            f"from {backend} as _Backend",
            "_tf = _Ops(_Backend())",
            "",
            *(f"{name} = _tf.{name}" for name in sorted(bound)),
            "",
            f"__all__ = {sorted(bound + [name for names in imported.values() for name in names])}",
        ]
    )


def chained_source(modules: list[OpModule]) -> str:
    ops = {qualified(m, f.name): (m, f) for m in modules for f in m.functions}
    imports = {"from .._ops.namespace import Ops", "from .shapes import Layout"}
    methods = []
    for name in filter(ops.__contains__, CHAINED.split()):
        module, function = ops[name]
        parameters = without_first(function.args, 2)
        assert function.returns is not None
        for node in [*ast.walk(parameters), *ast.walk(function.returns)]:
            if isinstance(node, ast.Name) and (line := module.import_of(node.id)):
                imports.add(line.replace(".._core.", "."))
        passed = [p.arg for p in parameters.args] + [
            f"{p.arg}={p.arg}" for p in parameters.kwonlyargs
        ]
        methods += [
            f"    def {function.name}(self, {ast.unparse(parameters)})"
            f" -> {ast.unparse(function.returns)}:",
            f'        """`{name}` with this tensor as its first argument."""',
            f"        return self._tf.{name}({', '.join(['self', *passed])})",
        ]
    return "\n".join(
        [
            f'"""Ops as methods of a tensor. {NOTICE}"""',
            "from __future__ import annotations",
            "from typing import TYPE_CHECKING, Any",
            "if TYPE_CHECKING:",
            *(f"    {line}" for line in sorted(imports - {"from typing import Any"})),
            "class Chained:",
            "    __slots__ = ()",
            "    _tf: Ops",
            "    _layout: Layout",
            "    if TYPE_CHECKING:",
            "        def __array__(self) -> Any: ...",
            *methods,
        ]
    )


def tfjs_name(name: str) -> str:
    camel = re.sub(r"_([a-z0-9])", lambda match: match[1].upper(), name)
    for pattern, spelling in TFJS_SPELLINGS.items():
        camel = re.sub(pattern, spelling, camel)
    return camel


def described(node: ast.FunctionDef | ast.ClassDef) -> str:
    """A docstring as Markdown."""
    prose, marker, example = (ast.get_docstring(node) or "").partition(">>> ")
    return prose.strip() + (f"\n\n```pycon\n{marker}{example}\n```" if example else "")


def signature(function: ast.FunctionDef) -> str:
    parameters = ast.parse(f"def f({ast.unparse(without_first(function.args, 1))}): ...").body[0]
    assert isinstance(parameters, ast.FunctionDef)
    for node in ast.walk(parameters):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"({ast.unparse(parameters.args)})"


def class_page(node: ast.ClassDef) -> list[str]:
    """The documented public members of a class, as a list."""
    rows = [
        f"- `{field.target.id}`: `{ast.unparse(field.annotation)}`"
        for field in node.body
        if isinstance(field, ast.AnnAssign)
        and isinstance(field.target, ast.Name)
        and field.target.id[0] != "_"
    ]
    for member in node.body:
        if isinstance(member, ast.FunctionDef) and member.name[0] != "_":
            is_property = "property" in map(ast.unparse, member.decorator_list)
            summary = " ".join((ast.get_docstring(member) or "").split("\n\n")[0].split())
            rows.append(f"- `{member.name}{'' if is_property else signature(member)}`: {summary}")
    return [described(node), "\n".join(rows)]


def api_page(modules: list[OpModule]) -> str:
    methods = ", ".join(f"`{name.rpartition('.')[2]}`" for name in CHAINED.split())
    blocks = [
        f"<!-- {NOTICE} -->\n# API reference",
        "`tf` is `tfjs_wasm` or `tfjs_reference`. Every example runs as a test on both.",
        "## Tensors",
    ]
    for file in ("tensor", "operators", "variable", "buffer"):
        for node in ast.parse((REFERENCE / "_core" / f"{file}.py").read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef):
                blocks += [f"### {node.name}", *class_page(node)]
        if file == "operators":
            blocks.append(textwrap.fill(f"These ops are methods too: {methods}.", 100))
    for module in sorted(modules, key=lambda m: (m.namespace, m.name != "creation")):
        blocks.append("## " + (ast.get_docstring(module.tree) or "").splitlines()[0].rstrip("."))
        own = module.constant("NOT_IN_TFJS")
        for function in module.functions:
            name = qualified(module, function.name)
            is_own = isinstance(own, list) and function.name in own
            origin = "not in tfjs" if is_own else f"tfjs: `{tfjs_name(name)}`"
            if module.namespace and module.top_level:
                origin += f" · also `{function.name}`"
            blocks += [
                f"### {name}",
                f"`{name}{signature(function)}` · {origin}",
                described(function),
            ]
        for node in module.tree.body:
            if isinstance(node, ast.ClassDef) and node.name in module.others:
                blocks += [f"### {qualified(module, node.name)}", *class_page(node)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def formatted(path: Path, source: str) -> str:
    for command in (["check", "--select=I", "--fix-only", "--quiet"], ["format"]):
        ruff = [sys.executable, "-m", "ruff", *command, f"--stdin-filename={path}"]
        source = subprocess.check_output(ruff, input=source, encoding="utf-8", cwd=ROOT)
    return source


def main() -> None:
    modules = op_modules()
    sources = {
        REFERENCE / "_ops" / "namespace.py": namespace_source(modules),
        REFERENCE / "_core" / "chained.py": chained_source(modules),
        REFERENCE / "__init__.py": package_source(modules, wasm=False),
        ROOT / "wasm" / "tfjs_wasm" / "__init__.py": package_source(modules, wasm=True),
    }
    files = {path: formatted(path, source) for path, source in sources.items()}
    files[ROOT / "docs" / "api.md"] = api_page(modules)
    for path, text in files.items():
        if not path.exists() or path.read_text("utf-8") != text:
            if "--check" in sys.argv:
                sys.exit(f"{path.relative_to(ROOT)} is stale: run python tools/generate.py")
            path.write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main()
