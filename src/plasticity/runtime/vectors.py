"""Search by meaning, for the `semantic` extra. The hook imports it only on that path."""

import os

import numpy
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from plasticity.runtime.prompts import MODEL_FILES
from plasticity.runtime.snapshot import Snapshot

_TOKEN_LIMIT = 256
_EDGE = 500

Vector = NDArray[numpy.float32]


class Embedder:
    """A sentence-transformers model in ONNX form, with mean pooling."""

    def __init__(self, folder: str) -> None:
        tokenizer, model = (os.path.join(folder, name) for name in MODEL_FILES)
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def embed(self, text: str) -> Vector:
        """Of unit length. Of a long text, the start and the end count."""
        if len(text) > 2 * _EDGE:
            text = f"{text[:_EDGE]} {text[-_EDGE:]}"
        encoded = self._tokenizer.encode(text.encode(errors="replace").decode())
        length = min(sum(encoded.attention_mask), _TOKEN_LIMIT)  # Without any padding.
        ids = numpy.array([encoded.ids[:length]], dtype=numpy.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        tokens = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        mean: Vector = tokens.mean(axis=0)
        return mean / max(float(numpy.linalg.norm(mean)), 1e-9)

    def stored(self, text: str) -> bytes:
        """Its vector as `nearest` reads it."""
        return self.embed(text).astype("<f2").tobytes()


def nearest(vectors: Snapshot, space: str, vector: Vector, floor: float) -> list[tuple[float, str]]:
    """(cosine, id) of all in `space` that reach `floor`, best first."""
    names, _, data = vectors.get(space)
    matrix = numpy.frombuffer(data, "<f2").reshape(len(names), len(vector)).astype(numpy.float32)
    cosines = matrix @ vector
    close = numpy.flatnonzero(cosines >= floor)
    return sorted(((float(cosines[row]), names[row]) for row in close), reverse=True)
