"""Where models run, and loading them there without noise or network."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from gazerange.errors import GazerangeError, InputError
from gazerange.models.pin import ModelPin
from gazerange.models.weights import model_folder

Item = TypeVar("Item")


def in_batches(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def large_picture_batch(device: str) -> int:
    """One picture already fills a processor's cores, and more would only take memory."""
    return 1 if device == "cpu" else 8


@cache
def leave_one_core_free() -> None:
    """For the browser and its next picture, while a model works in the background."""
    import torch

    torch.set_num_threads(max(torch.get_num_threads() - 1, 1))


def choose_device() -> str:
    """CUDA, else MPS, else the CPU, unless GAZERANGE_DEVICE names one."""
    wanted = os.environ.get("GAZERANGE_DEVICE", "").strip().lower()
    if wanted == "cpu":
        return wanted
    import torch

    gpus = (
        [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    )
    present = [
        *(["cuda"] if gpus else []),
        *gpus,
        *(["mps"] if torch.backends.mps.is_available() else []),
        "cpu",
    ]
    if wanted and wanted not in present:
        raise InputError(f"GAZERANGE_DEVICE is '{wanted}', but this computer has only {', '.join(present)}")
    return wanted or present[0]


def load_pretrained(
    model_class: Any, pin: ModelPin, device: str, dtype: Any = "float32", **options: Any
) -> Any:
    """A transformers model ready for inference, with every weight taken from the pinned file."""
    folder = model_folder(pin)
    with _quietly(pin):
        model, report = model_class.from_pretrained(
            folder,
            dtype=dtype,
            local_files_only=True,
            use_safetensors=True,
            output_loading_info=True,
            **options,
        )
    if missing := sorted(report["missing_keys"]):
        raise GazerangeError(
            f"{folder}: not a whole {model_class.__name__}; it lacks {len(missing)} weights, "
            f"such as {missing[0]}"
        )
    return model.to(device).eval().requires_grad_(False)


def load_processor(processor_class: Any, pin: ModelPin, **options: Any) -> Any:
    """A transformers processor or tokenizer, from the pinned folder."""
    folder = model_folder(pin)
    with _quietly(pin):
        return processor_class.from_pretrained(folder, local_files_only=True, **options)


@contextmanager
def _quietly(pin: ModelPin) -> Iterator[None]:
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # a damaged folder fails in many ways, in three libraries
        cause = str(error).partition("\n")[0]
        raise GazerangeError(
            f"{model_folder(pin)}: cannot be loaded as {pin.architecture}: {cause}"
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
