"""Label wearable eye-tracking video near, middle or far from what lies under the gaze.

Every command is a call of the same name here. Each loads on first use, so `import gazerange` is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gazerange.errors import GazerangeError as GazerangeError
from gazerange.errors import InputError as InputError

if TYPE_CHECKING:
    from gazerange.runs.run import Run as Run

_MODULE_OF = {
    "Run": "gazerange.runs.run",
    "agreement": "gazerange.validation.ratings",
    "analyse": "gazerange.analysis.study",
    "annotate": "gazerange_annotate.sessions",
    "anonymise": "gazerange.sharing.anonymised_copy",
    "check": "gazerange.quality.checks",
    "compare": "gazerange.comparison.study",
    "demo": "gazerange.synthetic.demo_study",
    "export": "gazerange.exchange.exporting",
    "label": "gazerange.labelling.study",
    "learn": "gazerange.labelling.learning",
    "locate": "gazerange.runs.locating",
    "render": "gazerange.reports.rendering",
    "report": "gazerange.reports.run_report",
    "rerun": "gazerange.labelling.repeat",
    "review": "gazerange_annotate.sessions",
    "summarise": "gazerange.summaries.study",
    "teach": "gazerange_annotate.teaching",
    "validate": "gazerange.validation.study",
}


def __getattr__(name: str) -> Any:
    if name == "models":
        return import_module("gazerange.models")
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module 'gazerange' has no attribute {name!r}")


def __dir__() -> list[str]:
    return ["GazerangeError", "InputError", "models", *_MODULE_OF]
