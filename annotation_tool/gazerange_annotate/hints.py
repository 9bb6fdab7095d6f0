"""What the scene says about each key, without giving away any label."""

from gazerange.scenes.scene import Scene


def hints(scene: Scene) -> dict[str, str]:
    """A line for each key, in order. A `fixed` scene's distance is its answer, so it yields no hint."""
    things: dict[str, list[str]] = {label: [] for label in scene.labels}
    for name, thing in scene.objects.items():
        if thing.distance:
            others = [phrase for phrase in thing.phrases if phrase != name.lower()]
            things[thing.distance].append(f"{name} ({', '.join(others)})" if others else name)
    if scene.rule == "zones":
        zones = scene.zones
        if zones.near_line:
            things["near"].append(f"on the wearer's side of the {zones.near_line}")
        if zones.far_line:
            things["middle"].append(f"the {zones.far_line}")
            things["far"].append(f"the {zones.display}" if zones.display else f"above the {zones.far_line}")
    lines = {
        label: " \u00b7 ".join(filter(None, [scene.labels[label].meaning, ", ".join(names)]))
        for label, names in things.items()
    }
    return lines | {"none": "none of these", "skip": "cannot tell"}
