"""Writing a whole scene as a file."""

import tomlkit

from gazerange.scenes.scene import Scene


def scene_toml(scene: Scene, title: str) -> str:
    """Only what differs from the defaults, under a comment. Paths are written as they are."""
    return f"# {title}\n\n{tomlkit.dumps(scene.model_dump(mode='json', exclude_defaults=True))}"
