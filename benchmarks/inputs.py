"""Generated inputs, made once and kept under the work folder."""

from pathlib import Path

from gazerange.synthetic.generator import Generated, generate_recording
from gazerange.synthetic.script import Kind

LONG_S, QUICK_S = 15 * 60, 20


def generated_recording(work: Path, kind: Kind, seconds: float) -> Generated:
    """1600x1200, with its `.truth`, `.words` and, for `objects`, `.examples`."""
    generated = Generated(work / "generated" / f"{kind}-{seconds:g}s")
    if not generated.truth.exists():
        generate_recording(generated.path, kind, seconds=seconds, seed=0)
    return generated


def long_recording(work: Path, quick: bool, seconds: float | None = None) -> Path:
    """An `objects` recording with a new view every five seconds. `Generated(path)` names its other files."""
    return generated_recording(work, "objects", seconds or (QUICK_S if quick else LONG_S)).path
