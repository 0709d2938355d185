"""One training run, from its options to the files that the app loads."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from depthface.errors import DepthfaceError
from depthface.face.network import CARD_KEY
from depthface.simulation.simulator import Simulator
from depthface.training.alignment_task import AlignmentTask
from depthface.training.fit import CHECKPOINT, Machine, fit
from depthface.training.lmfnet import PAPER
from depthface.training.points.task import FrontalTask
from depthface.training.recognition_task import RecognitionTask
from depthface.training.task import Recipe, Task

TASKS: dict[str, Callable[[Simulator, Recipe], Task]] = {
    "aligner": AlignmentTask,
    "lmfnet": RecognitionTask,
    "3drecnet": FrontalTask,
    "lmfnet-paper": partial(RecognitionTask, shape=PAPER),
}


def train(
    name: str,
    simulator: Simulator,
    recipe: Recipe,
    folder: Path,
    *,
    start: Path | None,
    threshold: float | None,
    machine: Machine,
) -> Path:
    """Train, or go on training, and write the network into `folder`. Returns its ONNX file."""
    torch.manual_seed(recipe.seed)
    task = TASKS[name](simulator, recipe)
    stages = [*(_start_from(task, start) if start else []), task.stage()]
    run_folder = folder / f"{name}-run"
    _claim(run_folder, stages)
    fit(task, run_folder, machine).save_checkpoint(run_folder / CHECKPOINT)
    return write_network(name, task, stages, threshold, folder)


def write_network(name: str, task: Task, stages: list[Any], threshold: float | None, folder: Path) -> Path:
    """ONNX for the app, and safetensors to train on from, each with the card."""
    task = task.cpu().eval()
    card = {"name": name, "role": task.role, **task.card(), "recipe": stages, "threshold": threshold}
    path = folder / f"{name}.onnx"
    task.export(card, path)
    halves = {
        k: (v.half() if v.is_floating_point() else v).contiguous() for k, v in task.state_dict().items()
    }
    path.with_suffix(".safetensors").write_bytes(save(halves, {CARD_KEY: json.dumps(card)}))
    return path


def _start_from(task: Task, weights: Path) -> list[Any]:
    """Load the weights, and return how they were trained."""
    try:
        with safe_open(weights, "pt") as file:
            stages: list[Any] = json.loads((file.metadata() or {})[CARD_KEY])["recipe"]
        task.load_state_dict(load_file(weights))
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise DepthfaceError(
            f"{weights} does not fit this network and head model. "
            "Give the .safetensors of an earlier run of it, or train --from-scratch."
        ) from error
    return stages


def _claim(run_folder: Path, stages: list[Any]) -> None:
    """A checkpoint is only ever resumed with the recipe that made it."""
    recipe_file = run_folder / "recipe.json"
    if recipe_file.exists() and json.loads(recipe_file.read_bytes()) != stages:
        raise DepthfaceError(
            f"{run_folder} holds a run with other options (see its {recipe_file.name}). "
            "Repeat those to resume it, or choose another --out."
        )
    run_folder.mkdir(parents=True, exist_ok=True)
    recipe_file.write_text(json.dumps(stages, indent=1), "utf-8")
