"""Build rust-kernels/ into wasm/tfjs_wasm/kernels.wasm. With --check, only compare them."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CRATE = ROOT / "rust-kernels"
MODULE = ROOT / "wasm" / "tfjs_wasm" / "kernels.wasm"


def build() -> bytes:
    command = ["cargo", "metadata", "--locked", "--format-version=1"]
    metadata = json.loads(subprocess.check_output(command, cwd=CRATE))
    # Panic locations name source files; keep this machine's folders out of them.
    remaps = [
        f"--remap-path-prefix={Path(package['manifest_path']).parent}={package['name']}"
        for package in metadata["packages"]
        if package["source"]
    ]
    flags = f"target.wasm32-unknown-unknown.rustflags={json.dumps(remaps)}"
    subprocess.run(
        ["cargo", "build", "--release", "--locked", "--quiet", "--config", flags],
        cwd=CRATE,
        check=True,
    )
    built = Path(metadata["target_directory"], "wasm32-unknown-unknown/release/tfjs_kernels.wasm")
    return built.read_bytes()


def main() -> None:
    module = build()
    if "--check" not in sys.argv:
        MODULE.write_bytes(module)
    elif module != MODULE.read_bytes():
        sys.exit("kernels.wasm differs from its source: run python tools/build_kernels.py")


if __name__ == "__main__":
    main()
