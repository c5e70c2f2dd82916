"""Where a run takes place."""

import os
import sys
from dataclasses import dataclass

import torch
from lightning_fabric import Fabric

from maianet.errors import InputError
from maianet.training.recipe import Recipe


@dataclass(frozen=True)
class Hardware:
    """`devices` is the number of processes on each of `nodes` machines."""

    device: str = "cpu"
    devices: int = 1
    nodes: int = 1

    def launch(self, recipe: Recipe) -> Fabric:
        """Start the other processes, if any. Each runs the program again from its beginning."""
        processes = self.devices * self.nodes
        if self.device == "cuda" and (found := torch.cuda.device_count()) < self.devices:
            raise InputError(f"PyTorch finds {found} CUDA devices. Ask for fewer, or --device cpu.")
        for schedule in filter(None, [recipe.illumination, recipe.fusion]):
            if schedule.batch // schedule.group < processes:
                raise InputError(f"The recipe's batch is too small for {processes} devices.")
        if self.nodes == 1 and sys.platform == "linux":
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
        strategy = "ddp" if processes > 1 else "auto"
        fabric = Fabric(
            accelerator=self.device, strategy=strategy, devices=self.devices, num_nodes=self.nodes
        )
        fabric.launch()
        return fabric
