"""Whether a model fits in memory. A process that takes too much is killed without a word, so this is asked first."""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
import torch

from arena.common.errors import InputError

_WORKING = 1.1  # What a model needs to run, as a multiple of its weights.
_PACKED_BYTES = 0.5  # The least that a quantized weight is taken to need.
_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
OTHER_WAYS = "a smaller model, or a quantized one through Ollama, as ollama_chat/NAME"


def check_fits(source: str, config: Any, kind: Any, dtype: torch.dtype | None, device: str) -> None:
    """Raise InputError if the model that `kind`, an auto class of Transformers, builds from `config` is too large.

    `dtype` is the one that the user chose, or None where the model is loaded as it is stored.
    """
    is_chosen = dtype is not None
    dtype = dtype or config.dtype or torch.float32
    # On its way to a GPU a model is converted in main memory, unless its files can be read as they are.
    places = [device] if config.dtype == dtype else [device, "cpu"]
    with torch.device("meta"):  # Shapes alone, which take no memory.
        count = sum(weights.numel() for weights in kind.from_config(config, trust_remote_code=False).parameters())
    is_quantized = bool(getattr(config, "quantization_config", None))
    needed = count * _WORKING * (_PACKED_BYTES if is_quantized else dtype.itemsize)
    for place in places:
        if needed <= (free := free_bytes(place)):
            continue
        form = "even quantized" if is_quantized else f"in {str(dtype).removeprefix('torch.')}"
        halved = is_chosen and dtype.itemsize > 2 and not is_quantized and needed / 2 <= free
        ways = [f"llm.dtype=bfloat16, which needs {needed / 2e9:,.1f} GB"] if halved else []
        if place != "cpu" and needed <= free_bytes("cpu"):
            ways.append("llm.device=cpu")
        raise InputError(
            f"hf/{source} is too large for memory: its {count / 1e9:,.1f} billion parameters need about "
            f"{needed / 1e9:,.1f} GB {form}, and {free / 1e9:,.1f} GB are free on {place}; "
            f"use {', '.join([*ways, OTHER_WAYS])}"
        )


def affordable_mb(wanted_mb: float, device: str) -> float:
    """The size of a cache that leaves at least half of the free memory to everything else."""
    return min(wanted_mb, free_bytes(device) / 2 / 2**20)


def free_bytes(device: str) -> float:
    """The memory that this process can still take on a device. Apple's GPU shares main memory."""
    if torch.device(device).type == "cuda":
        unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return float(torch.cuda.mem_get_info(device)[0] + unused)
    memory = psutil.virtual_memory()
    if sys.platform == "darwin":  # It makes room by compressing and swapping other programs, as far as is needed.
        return float(memory.total - psutil.Process().memory_info().rss)
    return min(float(memory.available + psutil.swap_memory().free), min(_room_in_groups(), default=math.inf))


def _room_in_groups() -> Iterator[float]:
    """What is left under each limit of Linux's control groups, by which containers and batch jobs are held."""
    for line in _read(_MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers:
            root, limit_file, used_key = _GROUPS, "memory.max", "anon"
        elif "memory" in controllers.split(","):  # The older version.
            root, limit_file, used_key = _GROUPS / "memory", "memory.limit_in_bytes", "total_rss"
        else:
            continue
        innermost = Path(group.lstrip("/"))
        for folder in (root / path for path in (innermost, *innermost.parents)):
            if (limit := _read(folder / limit_file).strip()).isdecimal():
                # Cached files count towards the limit too, but they give way.
                usage = dict(row.split() for row in _read(folder / "memory.stat").splitlines())
                yield max(0, int(limit) - int(usage.get(used_key, 0)))


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError:
        return ""
