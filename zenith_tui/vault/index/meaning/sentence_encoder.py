"""From text to a vector, with an ONNX sentence model."""

import json
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from zenith_tui.vault.index.meaning import model_files
from zenith_tui.vault.index.meaning.vectors import Vector

Inputs = dict[str, NDArray[np.int64]]

MOST_TOKENS = 256
_FEWEST_LETTERS_IN_TOKEN = 3


class Encoder:
    """Several threads may use one."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports to Microsoft, unless told so before it loads
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text for each core is quicker than all cores on one text
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(model_files.network_in(folder)), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        tokenizer = Tokenizer.from_file(str(folder / model_files.TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._takes_first_token = _settings(folder / model_files.POOLING).get("pooling_mode_cls_token")
        prompts = _settings(folder / model_files.PROMPTS).get("prompts") or {}
        self._query_prompt = prompts.get("query", "")
        self._passage_prompt = prompts.get("document") or prompts.get("passage", "")

    def inputs(self, text: str, is_query: bool) -> Inputs:
        prompt = self._query_prompt if is_query else self._passage_prompt
        ids = np.array([self._tokenizer.encode(prompt + text).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return {name: known[name] for name in self._inputs}

    def run(self, texts: list[Inputs]) -> list[Vector]:
        """Nearly all of its time is spent without the GIL.

        Texts go one at a time. A quantized model scales a batch as a whole, so that a text's vector would
        depend on its neighbours, and on a CPU a batch is no quicker.
        """
        outputs = (self._session.run([self._output], inputs)[0][0] for inputs in texts)
        return [each if each.ndim == 1 else self._pooled(each) for each in outputs]

    def _pooled(self, tokens: Vector) -> Vector:
        return np.array(tokens[0]) if self._takes_first_token else np.asarray(tokens.mean(axis=0))

    def is_gibberish(self, text: str) -> bool:
        """Whether the model can only spell its words out, a letter or two at a time."""
        if not text.isascii():  # in other scripts, real words are often cut as finely
            return False
        words = re.findall(r"\w+", text)
        tokens = len(self._tokenizer.encode(" ".join(words)).ids) - len(self._tokenizer.encode("").ids)
        return tokens >= 2 * len(words) and len("".join(words)) < tokens * _FEWEST_LETTERS_IN_TOKEN


def _settings(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}
