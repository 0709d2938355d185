"""Running a task with Lightning, and keeping what it learned."""

import logging
import warnings
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer
from lightning.pytorch.callbacks import Callback, ModelCheckpoint
from lightning.pytorch.loggers import CSVLogger
from tqdm import tqdm

from depthface.training.task import Task


class _Progress(Callback):
    """Lightning's own bar counts epochs, and loses its total in a resumed run that has none."""

    def on_train_start(self, trainer: Trainer, *_: Any) -> None:
        self._bar = tqdm(desc="Training", total=trainer.max_steps, initial=trainer.global_step, mininterval=2)

    def on_train_batch_end(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        self._bar.set_postfix(trainer.progress_bar_metrics, refresh=False)
        self._bar.update()

    def on_train_end(self, *_: Any) -> None:
        self._bar.close()


def fit(task: Task, run_folder: Path, accelerator: str = "auto") -> None:
    """Train to the recipe's last step, going on from the checkpoint in `run_folder` if there is one."""
    # Lightning's notes and advice are for whoever sets up a Trainer, which the user does not.
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning")
    checkpoint = run_folder / "checkpoint.ckpt"
    # bfloat16 is quicker only on hardware that has it.
    quick_halves = torch.cuda.is_available() or torch.cpu.get_capabilities().get("avx512_bf16", False)
    trainer = Trainer(
        accelerator=accelerator,
        devices=1,
        precision="bf16-mixed" if quick_halves else "32-true",
        max_steps=task.recipe.steps,
        logger=CSVLogger(run_folder, name="log"),
        log_every_n_steps=min(10, task.recipe.steps),
        enable_model_summary=False,
        enable_progress_bar=False,
        callbacks=[
            _Progress(),
            ModelCheckpoint(
                run_folder,
                checkpoint.stem,
                train_time_interval=timedelta(minutes=2),
                save_on_exception=True,
                enable_version_counter=False,
            ),
        ],
    )
    trainer.fit(
        task.to(memory_format=torch.channels_last), ckpt_path=checkpoint if checkpoint.exists() else None
    )
    trainer.save_checkpoint(checkpoint)
