import tomllib
from pathlib import Path

from packaging.requirements import Requirement


def test_every_dependency_has_an_upper_bound():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    unbounded = [
        requirement.name
        for requirement in map(Requirement, project["dependencies"] + extras)
        if not any(clause.operator == "<" for clause in requirement.specifier)
    ]
    assert unbounded == ["pip", "gazerange"]  # pip is numbered by year, and the dev extra includes the others
