"""What a scene file may say."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from gazerange.errors import suggestion
from gazerange.labels import DISTANCES, RESERVED_WORDS, plain_word
from gazerange.paths import PortablePath
from gazerange.scenes.bins import NO_BINS, Bin, bins_of, fault_in, label_of_metres
from gazerange.scenes.parts import (
    Code,
    Example,
    Interval,
    Label,
    LabelName,
    LabelOrMetres,
    SceneObject,
    Table,
    TaskEvents,
    Threshold,
    ZoneRoles,
    lower_case,
)

# The keys that name a model or its folder, by the model's role.
MODEL_KEYS = {"detector": "detector", "segmenter": "segmenter", "depth": "depth_model"}


class Scene(Table):
    rule: Annotated[Literal["objects", "zones", "fixed", "depth"], BeforeValidator(lower_case)] = "objects"
    detector: str = "grounding-dino-tiny"
    segmenter: str | None = None  # left out, it depends on the method
    depth_model: str = "depth-anything-v2-indoor"
    depth_side_px: int = Field(default=252, ge=112, le=1036, multiple_of=14)  # of the view that it is shown
    box_threshold: Threshold | None = None  # left out, it depends on the rule and method
    text_threshold: Threshold = 0.25
    tolerance_px: float | None = Field(default=None, ge=0)
    tolerance_deg: float | None = Field(default=None, ge=0, le=10)
    labels: dict[LabelName, Label] = Field(
        default={name: Label() for name in DISTANCES}, min_length=1, max_length=8
    )
    objects: dict[str, SceneObject] = Field(default={})
    counter_examples: list[Example] = Field(default=[])
    # A table's path, which loading the scene replaces with its rows.
    codes: list[Code] | PortablePath = Field(default=[])
    zones: ZoneRoles = ZoneRoles()
    task: TaskEvents = TaskEvents()
    distance: LabelOrMetres | None = None
    intervals: list[Interval] = Field(default=[])

    @property
    def bins(self) -> dict[str, Bin]:
        """The labels that are ranges of metres, nearest first."""
        return bins_of({name: label.under_m for name, label in self.labels.items()})

    def label_at(self, distance: str | float | None) -> str:
        """A label's name as it is, or the label whose bin holds these metres; "" for none."""
        if distance is None or isinstance(distance, str):
            return distance or ""
        return label_of_metres(distance, self.bins)

    @property
    def object_labels(self) -> dict[str, str]:
        """By object: the label that its `distance` names, that it is named like, or its metres', or ""."""
        labels = {}
        for name, thing in self.objects.items():
            by_name = plain_word(name) in self.labels and not isinstance(thing.distance, str)
            labels[name] = plain_word(name) if by_name else self.label_at(thing.distance)
        return labels

    @property
    def object_metres(self) -> dict[str, float]:
        """For the objects whose `distance` is given in metres."""
        return {name: one.distance for name, one in self.objects.items() if isinstance(one.distance, float)}

    @property
    def object_of_phrase(self) -> dict[str, str]:
        return {phrase: name for name, thing in self.objects.items() for phrase in thing.phrases}

    @property
    def examples(self) -> list[tuple[str | None, Example]]:
        """Every example with its object's name, which is None for a counter-example."""
        taught = [(name, example) for name, thing in self.objects.items() for example in thing.examples]
        return [*taught, *((None, example) for example in self.counter_examples)]

    @property
    def coded(self) -> list[Code]:
        return self.codes if isinstance(self.codes, list) else []

    @field_validator("labels", mode="before")
    @classmethod
    def _labels_have_usable_names(cls, given: Any) -> Any:
        """Checked as written, since two spellings of one name would become one key."""
        name_of: dict[str, str] = {}
        for name in map(str, given if isinstance(given, dict) else ()):
            word = plain_word(name)
            if not word:
                raise ValueError("a label's name cannot be empty")
            if word.isdigit():
                raise ValueError(f"'{name}' would be taken for a key's digit. Put a letter in the name")
            if word in RESERVED_WORDS:
                raise ValueError(f"'{name}' already has a meaning in label tables. Give another name")
            if name_of.setdefault(word, name) != name:
                raise ValueError(f"'{name_of[word]}' and '{name}' differ only in case or spacing")
        return given

    @field_validator("labels")
    @classmethod
    def _bins_make_sense(cls, labels: dict[str, Label]) -> dict[str, Label]:
        bins_of({name: label.under_m for name, label in labels.items()})
        return labels

    @model_validator(mode="after")
    def _complete_for_its_rule(self) -> Self:
        if self.rule == "fixed":
            if (self.distance is None) == (not self.intervals):
                raise ValueError('rule "fixed" takes either one `distance` or [[intervals]]')
        elif self.distance or self.intervals:
            raise ValueError('a top-level `distance` and [[intervals]] belong to rule = "fixed"')
        if self.rule == "objects" and not (
            self.codes or self.object_metres or any(self.object_labels.values())
        ):
            raise ValueError(
                'rule "objects" needs an [objects.NAME] table with a `distance`, or some `codes`'
            )
        if self.rule != "objects" and self.codes:
            raise ValueError('`codes` belong to rule = "objects"')
        if self.rule == "zones" and not (self.zones.near_line or self.zones.far_line):
            raise ValueError('rule "zones" needs a [zones] table with `near_line`, `far_line` or both')
        if self.rule == "depth" and not self.bins:
            raise ValueError(f'rule "depth" labels by metres, but {NO_BINS}')
        if self.rule == "depth" and (unused := [name for name in self.labels if name not in self.bins]):
            raise ValueError(
                f"labels: '{unused[0]}' needs an `under_m`, or rule \"depth\" could never give it"
            )
        return self

    @model_validator(mode="after")
    def _uses_only_its_labels(self) -> Self:
        used = {f"objects.{name}.distance": thing.distance for name, thing in self.objects.items()}
        used |= {f"intervals.{number}.distance": one.distance for number, one in enumerate(self.intervals)}
        by_name = {f"objects.{name}.distance": label for name, label in self.object_labels.items()}
        for key, distance in (used | {"distance": self.distance}).items():
            if distance is not None and (
                fault := fault_in(distance, self.labels, self.bins, by_name.get(key))
            ):
                raise ValueError(f"{key}: {fault}")
        for code in self.coded:
            if code.label not in ("none", *self.labels, *self.objects):
                raise ValueError(f"codes: '{code.label}' is neither a label nor an object")
        if self.rule == "zones" and not set(DISTANCES) <= set(self.labels):
            raise ValueError('rule "zones" needs the labels near, middle and far')
        return self

    @model_validator(mode="after")
    def _names_are_unambiguous(self) -> Self:
        for role, name in self.zones:
            if name is not None and name not in self.objects:
                raise ValueError(f"zones.{role}: no object '{name}'. {suggestion(name, self.objects)}")
        owners = self.object_of_phrase
        for name, thing in self.objects.items():
            for phrase in thing.phrases:
                if owners[phrase] != name:
                    raise ValueError(f"the phrase '{phrase}' is in both '{name}' and '{owners[phrase]}'")
        return self
