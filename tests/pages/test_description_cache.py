import os

from gazerange_annotate.description_cache import description_cache


def test_descriptions_last_between_sittings_and_then_expire(state_folder):
    description_cache().put("old", 1)
    for path in state_folder.rglob("*.msgpack"):
        os.utime(path, (0, 0))
    description_cache().put("new", 2)
    assert (description_cache().get("old"), description_cache().get("new")) == (None, 2)
