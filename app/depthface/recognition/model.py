"""A recognizer with its aligner: everything that decides what an embedding is."""

from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from depthface.assets import WEIGHTS
from depthface.errors import DepthfaceError
from depthface.face.aligner import Aligner
from depthface.face.face_map import SIZE, FaceMap
from depthface.face.inputs import INPUTS
from depthface.face.network import Network
from depthface.frame import Floats
from depthface.pose import View
from depthface.recognition.cosine import Cosine
from depthface.recognition.metric import Metric
from depthface.recognition.traits import Traits

DEFAULT_MODEL = "lmfnet"
# What `--model` calls each, and its title.
SHIPPED = {DEFAULT_MODEL: "LMFNet", "3drecnet": "3DRecNet"}


class Model:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._recognizer = Network(path)
        card = self._recognizer.card
        if card.get("role") != "recognizer":
            raise DepthfaceError(
                f"{path} is not a recognizer. Give the one that `depthface train` wrote, like lmfnet.onnx."
            )
        own_aligner = path.with_name("aligner.onnx")
        self.aligner = Aligner(own_aligner if own_aligner.exists() else WEIGHTS / own_aligner.name)
        # Names the embeddings in a gallery, so that new weights make new ones.
        self.id = f"{self._recognizer.fingerprint}-{self.aligner.network.fingerprint}"
        # The likeness that a name needs. None until it has been measured on real people.
        self.threshold: float | None = card["threshold"]
        self.metric: Metric = Cosine(**card["cosine"]) if "cosine" in card else Traits()
        self._kind: str = card["input"].get("kind", "face_map")
        self._size: int = card["input"]["size"]

    def embed(self, view: View, drawn: FaceMap | None = None) -> Floats:
        """`drawn` is the view's face map, which need then not be drawn again."""
        if drawn and (self._kind, self._size) == ("face_map", SIZE):
            return self.embed_input(drawn.channels)
        return self.embed_input(INPUTS[self._kind](view, self._size))

    def embed_input(self, values: Floats) -> Floats:
        return np.concatenate(self._recognizer.run(**{self._kind: values}))

    def embed_stored(self, view: View) -> Floats:
        """Align again first: the stored pose may be an older aligner's."""
        aligned = self.aligner.align(view.frame, view.pose, expected=True)
        return self.embed(View(view.frame, (aligned or view).pose))

    def explain(self, face_map: FaceMap, template: Floats) -> Floats | None:
        """Over the face map, from 0 to 1: where the face shows the template's traits, if it can say."""
        if self._overlay is None:
            return None
        # A network of another size than the app's face maps gets them scaled, which is enough for a picture.
        channels = np.stack([cv2.resize(each, (self._size, self._size)) for each in face_map.channels])
        (coarse,) = self._overlay.run(face_map=channels, template=self.metric.sought(template))
        return cv2.resize(coarse / max(coarse.max(), 1e-12), (SIZE, SIZE)).astype(np.float32)

    @cached_property
    def _overlay(self) -> Network | None:
        path = self._path.with_stem(f"{self._path.stem}-grad-cam")
        return Network(path) if path.exists() else None


@lru_cache(maxsize=4)
def load_model(name: str = DEFAULT_MODEL) -> Model:
    """A shipped model by its name, or a trained one by the path of its ONNX file."""
    if name in SHIPPED:
        return Model(WEIGHTS / f"{name}.onnx")
    if Path(name).is_file():
        return Model(Path(name))
    raise DepthfaceError(
        f"There is no model {name!r}. Use {', '.join(SHIPPED)}, or the path of a trained .onnx file."
    )
