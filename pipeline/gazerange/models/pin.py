"""What identifies a model exactly."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from gazerange.paths import PortablePath

WEIGHTS = "model.safetensors"


def fixed_revision(revision: str) -> str:
    if not re.fullmatch("[0-9a-f]{40}", revision):
        raise ValueError(f"'{revision}' could move. Give the full 40-digit hash of a commit.")
    return revision


class ModelPin(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    sha256: str  # of `weights_file`
    licence: str
    date: str
    architecture: str = ""  # `model_type` in the model's config.json
    checked: bool = True  # whether `sha256` was computed from the file itself
    repository: str | None = None  # on the Hugging Face Hub, with `revision`...
    revision: Annotated[str, AfterValidator(fixed_revision)] | None = None
    folder: PortablePath | None = None  # ...or on this computer, with a hash of its settings and vocabulary
    settings_sha256: str | None = None
    # ...or inside this file of its makers' package on PyPI
    wheel: Annotated[str, Field(pattern=r"^\w+-[\w.]+-cp\d+-\w+-\w+\.whl$")] | None = None

    @property
    def weights_file(self) -> str:
        return self.wheel or WEIGHTS

    @property
    def identity(self) -> str:
        """Changes with anything in the model that can change its results."""
        return f"{self.sha256}:{self.revision or self.settings_sha256}"

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if not (self.folder or self.wheel or (self.repository and self.revision)):
            raise ValueError("give a `repository` with its `revision`, or a `folder`")
        return self
