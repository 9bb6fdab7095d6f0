"""The names of a run's own files."""

MANIFEST_NAME = "run.json"
SCENE_NAME = "run_scene.toml"
FRAME_TABLE_NAME = "frame_labels.csv"
FIXATION_TABLE_NAME = "fixation_labels.csv"
TABLE_NAMES = (FRAME_TABLE_NAME, FIXATION_TABLE_NAME)

LOCK_NAME = ".lock"
ORIGIN_NAME = ".origin"  # where the run was when it was written
STAGED_FOLDER = ".staged"  # a labelling's results, until all are ready
OUTDATED_FOLDER = ".outdated"  # the earlier tables of recordings that have since failed
