"""Getting answers to many questions: only what the store lacks is sent to the runner, in batches."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

from gazerange.errors import GazerangeError
from gazerange.host import peak_memory_mb
from gazerange.inference.desk import Desk, Effort, Question
from gazerange.inference.recipe import Footage, Recipe
from gazerange.models.weights import model_folder
from gazerange.runner import Runner


@dataclass(frozen=True)
class Batch:
    recipe: Recipe
    footage: Footage
    questions: tuple[Question, ...]  # in frame order, no two sharing a frame
    asking_process: int


def answer_batch(batch: Batch) -> Effort:
    """Leave the answers in the store. The video is decoded once for them all."""
    start_cpu_s = time.process_time()
    desk = Desk(batch.recipe, batch.footage)
    frames = desk.frames([index for question in batch.questions for index in question.frame_indices])
    for question in batch.questions:
        own_frames = islice(frames, len(question.frame_indices))
        desk.answer(question, own_frames)
        for _ in own_frames:  # left over if a worker that died had already answered it
            pass
    if os.getpid() != batch.asking_process:
        desk.effort.worker_cpu_s = time.process_time() - start_cpu_s
    desk.effort.peak_memory_mb = peak_memory_mb()
    return desk.effort


@dataclass(frozen=True)
class Asker:
    recipe: Recipe
    footage: Footage
    runner: Runner | None  # None: answer from the store alone
    effort: Effort = field(default_factory=Effort)
    # Called with the kind of question and the share of them that is answered.
    on_progress: Callable[[type[Question], float], None] = lambda kind, share: None

    def ask(self, questions: Sequence[Question]) -> list[Any]:
        """Answers to questions of one kind, which are in frame order."""
        keys = [question.key(self.recipe, self.footage) for question in questions]
        answers = [self.recipe.store.get(key) for key in keys]
        if missing := [
            question for question, answer in zip(questions, answers, strict=True) if answer is None
        ]:
            self._infer(missing, answered=len(questions) - len(missing))
        return [
            self._stored(key) if answer is None else answer for key, answer in zip(keys, answers, strict=True)
        ]

    def _infer(self, questions: list[Question], answered: int) -> None:
        if self.runner is None:
            raise GazerangeError(
                f"{self.recipe.store.folder} lacks what the models found. Run `gazerange label` again."
            )
        kind, total = type(questions[0]), answered + len(questions)
        if kind.uses_models:
            with self.effort.loading():  # downloaded here, once, rather than by each worker
                for pin in self.recipe.models.values():
                    model_folder(pin)
        stretches = groupby(questions, lambda question: question.place // kind.batch_frames)
        batches = [Batch(self.recipe, self.footage, tuple(group), os.getpid()) for _, group in stretches]
        self.on_progress(kind, answered / total)
        for batch, effort in zip(batches, self.runner.map(answer_batch, batches), strict=True):
            self.effort.add(effort)
            answered += len(batch.questions)
            self.on_progress(kind, answered / total)

    def _stored(self, key: object) -> Any:
        if (answer := self.recipe.store.get(key)) is None:
            raise GazerangeError(
                f"{self.recipe.store.folder}: the workers' results are not here. Share this folder."
            )
        return answer
