"""Choosing the processor that torch works on, where torch is installed."""

import importlib.metadata
import os
import sys
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec

from goeswith.errors import GoeswithError, missing_extra


def has_torch() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def need_torch(purpose: str) -> None:
    if not has_torch():
        raise missing_extra(purpose, "torch")
    # Read when torch loads. Threads that spin instead are many times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


def pick_device(device: str | None = None) -> str:
    """The device asked for, else CUDA or MPS when present, else the CPU."""
    if device == "cpu" or (device is None and not has_torch()):
        return "cpu"
    need_torch(f"The device {device!r}")
    cpu_build = importlib.metadata.version("torch").endswith("+cpu") and sys.platform != "darwin"
    if device is None and cpu_build:  # spares the import of torch
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if device is None:
        return next((name for name, found in present.items() if found), "cpu")
    if not present.get(device.partition(":")[0]):
        usable = ", ".join(["cpu", *(name for name, found in present.items() if found)])
        raise GoeswithError(f"The device {device!r} is not available here: use {usable}.")
    return device


def fast_precision(device: str) -> AbstractContextManager[object]:
    """Work in bfloat16 where the processor has it built in; elsewhere it is slower than float32."""
    import torch

    kind = device.partition(":")[0]
    if kind == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = kind == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(kind, torch.bfloat16) if native else nullcontext()
