import json
import logging
import os
import shutil
import subprocess
import sys

import pytest

import gazerange
from gazerange.errors import GazerangeError, InputError
from gazerange.models.device import choose_device, load_pretrained
from gazerange.models.lock import SHIPPED_LOCK, read_lock, resolve
from gazerange.models.weights import model_folder
from support import gazerange_command

COMMIT, OTHER_COMMIT = "a" * 40, "b" * 40


def tiny_folder(folder, weights=b"weights", architecture="detr"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(weights)
    (folder / "config.json").write_text(json.dumps({"model_type": architecture}))
    (folder / "preprocessor_config.json").write_text("{}")
    return folder


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache, and a Hub on which each commit has its own weights. Lists the commits asked for."""
    asked = []

    def snapshot_download(repository, revision, allow_patterns):
        asked.append(revision)
        folder = tmp_path / "cache" / f"models--{repository.replace('/', '--')}" / "snapshots" / revision
        return str(tiny_folder(folder, revision.encode()))

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot_download)
    return asked


def test_every_shipped_pin_is_complete():
    pins = read_lock(SHIPPED_LOCK)
    assert len(pins) == 9
    for pin in pins.values():
        assert pin.wheel or (pin.repository and len(pin.revision) == 40)
        assert len(pin.sha256) == 64 and pin.licence and pin.date and pin.architecture


def test_resolving_and_checking_import_no_model_library():
    code = (
        "import sys, gazerange, gazerange.models.device;"
        "from gazerange.models import detectors, lock;"
        "detectors.check_phrases(lock.resolve('detr-resnet-50'), ['car']); gazerange.models.list();"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'detr-resnet-50'"):
        resolve("detr-resnet50")


@pytest.mark.parametrize("revision", ["main", "v1.0", "1d5f47bd", "refs/pr/1"])
def test_a_moving_revision_is_refused_in_the_command_and_in_the_file(hub, own_lock, revision):
    with pytest.raises(InputError, match="could move"):
        gazerange.models.pin("detr-resnet-50", revision=revision)
    assert not hub and not own_lock.exists()
    own_lock.write_text(SHIPPED_LOCK.read_text().replace(resolve("dinov2-small").revision, revision))
    with pytest.raises(InputError, match=r"own\.lock: dinov2-small: revision: .* could move"):
        resolve("dinov2-small")


def test_a_download_is_announced_and_happens_once(hub, tmp_path, caplog):
    gazerange.models.pin("mine", repository="lab/model", revision=COMMIT, licence="MIT")
    shutil.rmtree(tmp_path / "cache")
    hub.clear()
    with caplog.at_level(logging.INFO, "gazerange"):
        folder = model_folder(resolve("mine"))
    assert set(hub) == {COMMIT}
    assert "Downloading lab/model at revision aaaaaaaaaaaa" in caplog.text
    hub.clear()
    assert model_folder(resolve("mine")) == folder
    assert not hub


def test_a_recorded_pin_outlives_a_change_of_the_lock(hub, tmp_path):
    gazerange.models.pin("detr-resnet-50", revision=COMMIT)
    recorded = resolve("detr-resnet-50")
    result = gazerange.models.pin("detr-resnet-50", revision=OTHER_COMMIT)
    shutil.rmtree(tmp_path / "cache")
    assert result.user_pins == ["detr-resnet-50"]
    assert (resolve("detr-resnet-50").revision, recorded.licence) == (OTHER_COMMIT, "Apache-2.0")
    assert (model_folder(recorded) / "model.safetensors").read_text() == COMMIT


def test_a_download_with_another_hash_is_an_error(hub):
    with pytest.raises(GazerangeError, match=r"sha256 is \w+, but detr-resnet-50 is pinned to 830f5e2e"):
        model_folder(resolve("detr-resnet-50"))


def test_a_carried_copy_does_not_replace_other_weights(hub, tmp_path):
    gazerange.models.pin("mine", repository="lab/model", revision=COMMIT)
    for _ in range(2):
        assert not gazerange.models.fetch("mine", to=tmp_path / "stick").errors
    (weights := tmp_path / "stick" / "mine" / "model.safetensors").write_bytes(b"trained further")
    assert "not replaced" in gazerange.models.fetch("mine", to=tmp_path / "stick").errors[0]
    assert weights.read_bytes() == b"trained further"


def test_a_carried_copy_serves_its_name_and_is_checked(hub, tmp_path, monkeypatch):
    gazerange.models.pin("mine", repository="lab/model", revision=COMMIT)
    gazerange.models.fetch("mine", to=tmp_path / "stick")
    shutil.rmtree(tmp_path / "cache")
    hub.clear()
    monkeypatch.setenv("GAZERANGE_MODELS", str(tmp_path / "stick"))
    assert model_folder(resolve("mine")) == tmp_path / "stick" / "mine"
    (tmp_path / "stick" / "mine" / "model.safetensors").write_bytes(b"cut short")
    assert "sha256 is" in gazerange.models.verify("mine").errors[0]
    assert not hub


@pytest.mark.parametrize("changed", ["model.safetensors", "preprocessor_config.json"])
def test_a_changed_folder_is_another_model(tmp_path, changed):
    folder = tiny_folder(tmp_path / "model")
    before = resolve(str(folder))
    assert model_folder(before) == folder
    (folder / changed).write_text('{"changed": true}')
    assert resolve(str(folder)).identity != before.identity
    with pytest.raises(GazerangeError, match="pinned"):
        model_folder(before)


def test_a_grounding_dino_folder_needs_its_vocabulary(tmp_path):
    with pytest.raises(InputError, match=r"lacks tokenizer\.json"):
        resolve(str(tiny_folder(tmp_path / "model", architecture="grounding-dino")))


def test_a_model_that_cannot_be_had_gives_one_short_message(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "GAZERANGE_MODELS": ""}
    result = gazerange_command("models", "fetch", "grounding-dino-tiny", "--json", env=offline)
    [error] = [line for line in result.stderr.splitlines() if not line.startswith("Downloading")]
    assert result.returncode == 1
    assert json.loads(result.stdout)["models"]["grounding-dino-tiny"]["status"] == "failed"
    for advice in ("HF_HUB_OFFLINE", "GAZERANGE_MODELS", "detr-resnet-50", "examples"):
        assert advice in error


def test_the_commands_pin_list_and_verify_a_folder(tmp_path):
    folder = tiny_folder(tmp_path / "model")
    assert gazerange_command("models", "pin", "lab.v2", "--folder", folder).returncode == 0
    listed = json.loads(gazerange_command("models", "list", "--json").stdout)["models"]
    assert listed["lab.v2"]["status"] == "present"
    assert [listed[name]["pin"]["checked"] for name in ("detr-resnet-50", "grounding-dino-tiny")] == [
        True,
        False,
    ]
    (folder / "model.safetensors").write_bytes(b"other")
    result = gazerange_command("models", "verify", "lab.v2")
    assert result.returncode == 1 and "sha256 is" in result.stderr


def test_loading_is_silent_and_refuses_missing_or_damaged_weights(tmp_path, capfd):
    from safetensors.torch import load_file, save_file
    from transformers import Dinov2Config, Dinov2Model

    folder = tiny_folder(tmp_path / "model")
    Dinov2Model(Dinov2Config(hidden_size=12, num_hidden_layers=1)).save_pretrained(folder)
    capfd.readouterr()
    assert not load_pretrained(Dinov2Model, resolve(str(folder)), "cpu").training

    weights = {name: each.clone() for name, each in load_file(folder / "model.safetensors").items()}
    del weights["layernorm.bias"]
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(GazerangeError, match=r"lacks 1 weights, such as layernorm\.bias"):
        load_pretrained(Dinov2Model, resolve(str(folder)), "cpu")

    (folder / "model.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(GazerangeError, match="cannot be loaded as dinov2"):
        load_pretrained(Dinov2Model, resolve(str(folder)), "cpu")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("gpus", "mps", "wanted", "chosen"),
    [(2, True, "", "cuda"), (0, True, "", "mps"), (0, False, "", "cpu"), (2, False, "CUDA:1", "cuda:1")],
)
def test_the_device_is_the_best_present_unless_named(monkeypatch, gpus, mps, wanted, chosen):
    monkeypatch.setattr("torch.cuda.is_available", lambda: gpus > 0)
    monkeypatch.setattr("torch.cuda.device_count", lambda: gpus)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: mps)
    monkeypatch.setenv("GAZERANGE_DEVICE", wanted)
    assert choose_device() == chosen
    monkeypatch.setenv("GAZERANGE_DEVICE", "cuda:7")
    with pytest.raises(InputError, match="this computer has only"):
        choose_device()
