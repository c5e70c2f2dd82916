"""Running a network in bfloat16, for which ONNX Runtime has no x86 convolutions."""

from collections.abc import Sequence

import torch
from torch import Tensor

from maianet.arrays import Floats
from maianet.errors import ModelError
from maianet.fusion.method import Steady
from maianet.fusion.modelfile import ModelFile
from maianet.networks.catalogue import restore


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """bfloat16, if `wanted` and the processor has it. Fabric's own would round the pictures too."""
    return torch.autocast(device.type, torch.bfloat16, wanted and has_bfloat16(device))


class _Reached(Exception):
    """Ends a run at a mean, with the features to be averaged."""


class MixedStages:
    """Takes the place of `runtime.Stages`."""

    def __init__(self, model: ModelFile, device: str, threads: int) -> None:
        self.device, self.threads, self.means = torch.device(device), threads, len(model.stages) - 1
        if not has_bfloat16(self.device):
            raise ModelError(f"PyTorch finds no bfloat16 on this {device}. Leave --precision out.")
        self.network = restore(model).to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def run(self, pictures: Floats, means: Sequence[Floats], steady: Steady | None) -> Floats:
        numbers = iter(range(self.means))

        def pool(features: Tensor) -> Tensor:
            if (number := next(numbers)) < len(means):
                mean = means[number]
            elif steady is None:
                raise _Reached(features)
            else:
                mean = steady(number, _array(features.mean((2, 3), keepdim=True)))
            return torch.from_numpy(mean).to(features)

        before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            with torch.inference_mode(), mixed_precision(self.device, wanted=True):
                return _array(self.network(torch.from_numpy(pictures).to(self.device), pool))
        except _Reached as reached:
            return _array(reached.args[0])
        finally:
            torch.set_num_threads(before)


def _array(values: Tensor) -> Floats:
    return values.float().cpu().numpy()
