"""What identifies a model exactly."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict


class ModelPin(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    sha256: str  # of model.safetensors
    licence: str
    date: str
    repository: str | None = None  # on the Hugging Face Hub, with `revision`...
    revision: str | None = None
    folder: Path | None = None  # ...or on this computer
