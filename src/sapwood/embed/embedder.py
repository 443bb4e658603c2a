"""Running an ONNX sentence model in this process."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray

from sapwood.config import Config
from sapwood.embed.model import ensure
from sapwood.embed.recipe import Recipe, identity, read_recipe
from sapwood.errors import ModelUnavailable
from sapwood.text import one_line

_UNRELATED = ("When is the train due?", "Rename this class", "Bake it for an hour.", "The lease ends in May.")
_MOST_THREADS = 8
_MOST_CHARACTERS_PER_TOKEN = 30


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_THREADS)


def _tokenizer(recipe: Recipe) -> Any:
    """Without the padding and the limit in its file. Python 3.10 has only the library's interface from before 1.0."""
    library: Any = tokenizers
    tokenizer = library.Tokenizer.from_file(recipe.tokenizer)
    if hasattr(tokenizer, "compile"):
        tokenizer.padding, tokenizer.truncation = None, library.Truncation(recipe.max_tokens)
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.enable_truncation(recipe.max_tokens)
    return tokenizer


class Embedder:
    """Turns text into unit vectors. Any number of threads may use it at once.

    Each text runs alone on one core. That wastes nothing on padding, and a quantised model's vectors would
    otherwise depend on the rest of the batch.
    """

    def __init__(self, recipe: Recipe) -> None:
        # Its official builds send telemetry unless this is set when it loads; its own switch comes too late.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        self.recipe = recipe
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it keeps a plan for each length of input
        options.log_severity_level = 4
        try:
            self._tokenizer = _tokenizer(recipe)
            self._session = onnxruntime.InferenceSession(recipe.weights, options, ["CPUExecutionProvider"])
            self._inputs = {input.name: input.type for input in self._session.get_inputs()}
            outputs = [output.name for output in self._session.get_outputs()]
            self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
            self.dimension = len(self.query("probe"))
        except Exception as error:  # both libraries raise plain Exception for a bad file
            raise ModelUnavailable(
                f"{recipe.weights} cannot be run as a sentence model ({one_line(str(error), 200)}). "
                "Delete the model's folder to have it downloaded again, or name another model."
            ) from error

    @classmethod
    def open(cls, config: Config) -> Embedder:
        """The configured model, downloaded if need be."""
        return cls(read_recipe(ensure(config), config))

    @property
    def identity(self) -> str:
        return identity(self.recipe)

    def query(self, text: str) -> NDArray[np.float32]:
        return self._embed(self.recipe.query_prefix + text)

    def passage(self, text: str) -> NDArray[np.float32]:
        return self._embed(self.recipe.passage_prefix + text)

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row for each text, computed on all cores."""
        with ThreadPoolExecutor(usable_cores()) as pool:
            return np.array(list(pool.map(self.passage, texts)), dtype="<f4").reshape(len(texts), self.dimension)

    def baseline(self) -> float:
        """The cosine that this model gives to texts with nothing in common: about 0 for MiniLM, and high for some."""
        questions = np.array([self.query(text) for text in _UNRELATED[:2]])
        answers = np.array([self.passage(text) for text in _UNRELATED[2:]])
        return float((questions @ answers.T).mean())

    def _embed(self, text: str) -> NDArray[np.float32]:
        text = text[: self.recipe.max_tokens * _MOST_CHARACTERS_PER_TOKEN].encode("utf-8", "replace").decode()
        ids = np.array([self._tokenizer.encode(text).ids or [0]])
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        feed = {name: known[name].astype("i4" if "int32" in type else "i8") for name, type in self._inputs.items()}
        states = self._session.run([self._output], feed)[0][0]
        if states.ndim == 2:
            pooling = self.recipe.pooling
            states = states.mean(axis=0) if pooling == "mean" else states[0 if pooling == "cls" else -1]
        vector = np.nan_to_num(states.astype("<f4"))
        length = np.sqrt(np.square(vector).sum())  # `linalg.norm` uses BLAS, whose rounding varies with its settings
        return np.asarray(vector / (length or 1), dtype="<f4")
