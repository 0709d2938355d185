"""Running a task with Lightning, and keeping what it learned."""

from datetime import timedelta
from pathlib import Path

import torch
from lightning import Trainer
from lightning.pytorch.callbacks import ModelCheckpoint, TQDMProgressBar
from lightning.pytorch.loggers import CSVLogger

from depthface.training.task import Task


def fit(task: Task, run_folder: Path, accelerator: str = "auto") -> None:
    """Train to the recipe's last step, going on from the checkpoint in `run_folder` if there is one."""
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
        callbacks=[
            TQDMProgressBar(),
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
