"""A recognizer with its aligner: everything that decides what an embedding is."""

from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from depthface.assets import WEIGHTS
from depthface.errors import DepthfaceError
from depthface.face.aligner import Aligner
from depthface.face.face_map import FaceMap, draw_face_map
from depthface.face.network import Network
from depthface.frame import Floats
from depthface.pose import View
from depthface.recognition.embedding import split

DEFAULT_MODEL = "lmfnet"


class Model:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._recognizer = Network(path)
        if self._recognizer.card.get("role") != "recognizer":
            raise DepthfaceError(
                f"{path} is not a recognizer. Give the lmfnet.onnx that `depthface train` wrote."
            )
        own_aligner = path.with_name("aligner.onnx")
        self.aligner = Aligner(own_aligner if own_aligner.exists() else WEIGHTS / own_aligner.name)
        # Names the embeddings in a gallery, so that new weights make new ones.
        self.id = f"{self._recognizer.fingerprint}-{self.aligner.network.fingerprint}"
        # The likeness that a name needs. None until it has been measured on real people.
        self.threshold: float | None = self._recognizer.card["threshold"]
        self.size: int = self._recognizer.card["input"]["size"]

    def embed(self, face_map: FaceMap) -> Floats:
        return np.concatenate(self._recognizer.run(face_map=face_map.channels))

    def embed_stored(self, view: View) -> Floats:
        """Align again first: the stored pose may be an older aligner's."""
        aligned = self.aligner.align(view.frame, view.pose, expected=True)
        return self.embed(draw_face_map(view.frame, (aligned or view).pose, self.size))

    def explain(self, face_map: FaceMap, template: Floats) -> Floats:
        """Grad-CAM over the face map, from 0 to 1: where the face shows the template's traits."""
        traits, variances = split(template)
        (coarse,) = self._grad_cam.run(face_map=face_map.channels, template=traits / (1 + variances))
        return cv2.resize(coarse / max(coarse.max(), 1e-12), (self.size, self.size)).astype(np.float32)

    @cached_property
    def _grad_cam(self) -> Network:
        return Network(self._path.with_stem(f"{self._path.stem}-grad-cam"))


@lru_cache(maxsize=2)
def load_model(name: str = DEFAULT_MODEL) -> Model:
    """A shipped model by its name, or a trained one by the path of its ONNX file."""
    if name == DEFAULT_MODEL:
        return Model(WEIGHTS / f"{name}.onnx")
    if Path(name).is_file():
        return Model(Path(name))
    raise DepthfaceError(
        f"There is no model {name!r}. Use {DEFAULT_MODEL}, or the path of a trained .onnx file."
    )
