"""A model's graphs on ONNX Runtime. This is the one module that imports it, with telemetry off."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from maianet.arrays import Floats
from maianet.errors import ModelError
from maianet.fusion.method import Steady
from maianet.fusion.modelfile import Graph, ModelFile

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import

import onnxruntime

_CUDA = "CUDAExecutionProvider"
_NO_CUDA = (
    "CUDA is not available to ONNX Runtime. Replace onnxruntime by onnxruntime-gpu, as "
    "docs/models.md describes, or use --device cpu."
)


class Stages:
    """A network cut at its whole-picture means. Any thread may run it."""

    def __init__(self, model: ModelFile, device: str, threads: int) -> None:
        if device not in ("cpu", "cuda"):
            raise ModelError(f"Unknown device {device!r}. Choose cpu or cuda.")
        if device == "cuda":
            if _CUDA not in onnxruntime.get_available_providers():
                raise ModelError(_NO_CUDA)
            with redirect_stdout(sys.stderr):
                onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installed
        # The sessions borrow these, so they must live as long.
        self._weights = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(value)
            for name, value in model.weights.items()
        }
        try:
            self._sessions = [self._open(graph, device, threads) for graph in model.stages]
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            cause = str(error).partition("\n")[0]
            raise ModelError(f"{model.name}: ONNX Runtime cannot load it ({cause}).") from error
        if device == "cuda" and any(_CUDA not in one.get_providers() for one in self._sessions):
            raise ModelError(_NO_CUDA)
        self._inputs = [[value.name for value in one.get_inputs()] for one in self._sessions]
        self._outputs = [[value.name for value in one.get_outputs()] for one in self._sessions]
        self.means = len(self._sessions) - 1

    def run(self, pictures: Floats, means: Sequence[Floats], steady: Steady | None) -> Floats:
        """The network's result, given its first `means`; the others are passed through `steady`.

        Without `steady`, stop at the first unknown mean and return the features to be averaged.
        """
        values = {"pictures": pictures} | {f"mean{n}": mean for n, mean in enumerate(means)}
        for number, session in enumerate(self._sessions):
            results = session.run(None, {name: values[name] for name in self._inputs[number]})
            values.update(zip(self._outputs[number], results, strict=True))
            needed = {name for names in self._inputs[number + 1 :] for name in names}
            values = {name: value for name, value in values.items() if name in needed}
            last: Floats = results[-1]
            if len(means) <= number < self.means:
                if steady is None:
                    break
                values[f"mean{number}"] = steady(number, last.mean((2, 3), keepdims=True))
        return last

    def _open(self, graph: Graph, device: str, threads: int) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # It adds a third to the memory of tiles, for no speed.
        # Threads that spin after a run would take the cores from the next step.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_external_initializers(graph.weights, [self._weights[n] for n in graph.weights])
        # TF32, the default on CUDA, is too coarse for grey levels.
        provider = (_CUDA, {"use_tf32": 0}) if device == "cuda" else "CPUExecutionProvider"
        return onnxruntime.InferenceSession(graph.onnx, options, [provider], enable_fallback=False)
