"""Teaching the recognizer. Every sample is a new person, and its target follows from their true shape."""

from pathlib import Path
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from depthface.simulation.simulator import Simulator
from depthface.training.export import export
from depthface.training.grad_cam import trace_grad_cam
from depthface.training.lmfnet import SLIM, LMFNetShape
from depthface.training.quantize import export_quantized
from depthface.training.recognizer_net import TRAITS, RecognizerNet
from depthface.training.samples import Sample, recognition_samples
from depthface.training.task import Batch, Recipe, Task


class RecognitionTask(Task):
    """The traits are learned too: they settle on the directions of the shape code that depth tells best."""

    network: RecognizerNet
    role = "recognizer"

    def __init__(self, simulator: Simulator, recipe: Recipe, shape: LMFNetShape = SLIM) -> None:
        super().__init__(recipe)
        self.simulator, self.network = simulator, RecognizerNet(shape)
        self.directions = nn.Parameter(nn.init.orthogonal_(torch.empty(simulator.heads.code_size, TRAITS)))

    def samples(self, rng: Generator) -> list[Sample]:
        return recognition_samples(self.simulator, rng, self.network.size)

    def true_traits(self, codes: Tensor) -> Tensor:
        """Orthonormal directions keep the traits independent and of unit variance, so none can collapse."""
        with torch.autocast(codes.device.type, enabled=False):
            basis, triangle = torch.linalg.qr(self.directions)
            traits: Tensor = codes @ (basis * triangle.diagonal().sign())
        return traits

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        traits, variance = self.network(batch["face_map"])
        # What a reading with that noise says of a trait that is N(0, 1) beforehand.
        trust = 1 / (1 + variance)
        surprise = functional.gaussian_nll_loss(trust * traits, self.true_traits(batch["code"]), 1 - trust)
        # Counted from knowing nothing, this is minus the nats that a frame tells about its person.
        return {"nats": TRAITS * (surprise - 0.5)}

    def likeness_vectors(self, face_maps: Tensor) -> Tensor:
        """The likeliest traits. The variances weigh them, but only simulated people teach those."""
        traits, variances = self.network(face_maps)
        spread = (1 + variances).sqrt()
        likeliest: Tensor = traits / spread / spread.detach()
        return likeliest

    def card(self) -> dict[str, Any]:
        card = super().card()
        return card | {"input": card["input"] | {"size": self.network.size}}

    def export(self, card: dict[str, Any], path: Path) -> None:
        export_quantized(self, ["traits", "variances"], card, path)
        inputs = {"face_map": self.blank_map(self.network.size), "template": torch.zeros(1, TRAITS)}
        grad_cam = trace_grad_cam(self.network, **inputs)
        export(
            grad_cam,
            inputs,
            ["saliency"],
            card | {"role": "grad-cam"},
            path.with_stem(f"{path.stem}-grad-cam"),
        )
