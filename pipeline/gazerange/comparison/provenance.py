"""What exactly each candidate is."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import metadata
from pathlib import PureWindowsPath

from gazerange.comparison.plan import CandidatePlan
from gazerange.comparison.results import Candidate, Revision
from gazerange.errors import InputError
from gazerange.models.pin import ModelPin
from gazerange.runs.run import Run


def table_provenance(plan: CandidatePlan) -> Candidate:
    assert plan.revision and plan.licence
    return Candidate(
        name=plan.name, kind="gaze trials", revision=plan.revision, licence=plan.licence, date=str(plan.date)
    )


def run_provenance(plan: CandidatePlan, runs: Sequence[Run]) -> Candidate:
    manifests = [run.manifest for run in runs]
    pins = {(role, pin.identity): pin for manifest in manifests for role, pin in manifest.models.items()}
    if len({manifest.method for manifest in manifests}) > 1 or len({role for role, _ in pins}) < len(pins):
        raise InputError(
            f"'{plan.name}': its runs differ in method or models, so they are not one candidate."
        )
    supplied = any(manifest.detections for manifest in manifests)
    if supplied and not plan.licence:
        raise InputError(f"'{plan.name}' was labelled from --detections: give that detector's `licence`.")
    models = [_model(pin) for pin in pins.values()]
    shaping = {"method", "scene", "detections_sha256", "examples_sha256", "models", "libraries", "precision"}
    shaping.add("depth_sha256")
    settings = sorted(manifest.model_dump_json(include=shaping) for manifest in manifests)
    own_licence = metadata("gazerange")["License-Expression"]
    return Candidate(
        name=plan.name,
        kind=f"run: {manifests[0].method} method" + (", supplied detections" if supplied else ""),
        revision=plan.revision or "sha256:" + hashlib.sha256("".join(settings).encode()).hexdigest(),
        licence=plan.licence or ", ".join(sorted({own_licence, *(model.licence for model in models)})),
        date=str(plan.date or max(manifest.created for manifest in manifests)[:10]),
        models=models,
    )


def _model(pin: ModelPin) -> Revision:
    # A model from a folder may be named by its path, which would show the user's name.
    name = pin.repository or PureWindowsPath(pin.name).name
    return Revision(
        name=name, revision=pin.revision or f"sha256:{pin.sha256}", licence=pin.licence, date=pin.date
    )
