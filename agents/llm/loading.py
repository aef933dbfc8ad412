"""Load a Transformers model, from the hub or from a folder, which may hold only an adapter that was trained on one."""

import contextlib
import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub.errors import GatedRepoError

from arena.agents.llm.memory import OTHER_WAYS, check_fits
from arena.common.errors import InputError, require_extra


@contextlib.contextmanager
def loading(source: str, device: str | None = None) -> Iterator[str]:
    """A context to load a model in. It gives the device, by default a GPU, and turns a failure into an InputError."""
    transformers.logging.set_verbosity_error()
    if Path(source).is_dir() or _revision(source) or not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()  # Only a download is worth a bar.
    device = device or ("cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu")
    try:
        yield device
    except InputError:
        raise
    except (MemoryError, torch.OutOfMemoryError):
        advice = f"use llm.dtype=bfloat16, {OTHER_WAYS}"
        raise InputError(f"hf/{source} is too large for memory on {device}; {advice}") from None
    except (OSError, ValueError, RuntimeError, AssertionError, KeyError) as error:
        if _is_gated(error):
            name = base_of(source)
            raise InputError(
                f"hf/{name} is gated: accept its licence at https://huggingface.co/{name}, and set HF_TOKEN to a token "
                "of the same account, from https://huggingface.co/settings/tokens"
            ) from None
        cause = str(error).strip().split("\n")[0][:300]
        raise InputError(f"can't load hf/{source} on {device}; check the name and the network: {cause}") from None


def _is_gated(error: BaseException | None) -> bool:
    """Whether the hub refused because of a licence. Transformers wraps that in errors of its own."""
    return error is not None and (isinstance(error, GatedRepoError) or _is_gated(error.__cause__))


def checked_config(source: str, kind: Any, dtype: torch.dtype | None, device: str) -> Any:
    """The configuration of a model that fits in memory. Nothing else is downloaded to find that out.

    `kind` is the auto class that will load it. Without a `dtype`, it is loaded as it is stored.
    """
    config = transformers.AutoConfig.from_pretrained(base_of(source), trust_remote_code=False)
    check_fits(source, config, kind, dtype, device)
    return config


def _trained_on(source: str) -> str | None:
    """The model that an adapter was trained on, or None if the source is no adapter."""
    adapter = Path(source, "adapter_config.json")
    return str(json.loads(adapter.read_bytes())["base_model_name_or_path"]) if adapter.is_file() else None


def base_of(source: str) -> str:
    """The model beneath any adapters, which holds the tokenizer and the configuration."""
    return base_of(base) if (base := _trained_on(source)) else source


def causal_model(source: str, dtype: torch.dtype) -> Any:
    """The model, with any adapters merged into its weights."""
    if not (base := _trained_on(source)):
        return transformers.AutoModelForCausalLM.from_pretrained(source, dtype=dtype, trust_remote_code=False)
    require_extra("local", "a trained model", "peft")
    import peft

    merged = peft.PeftModel.from_pretrained(causal_model(base, dtype), source, torch_device="cpu").merge_and_unload()
    return merged.requires_grad_(False)


def _revision(source: str) -> str | None:
    """The commit of a hub model that has been downloaded."""
    if Path(source).is_dir():
        return None
    try:
        config = transformers.utils.hub.cached_file(source, "config.json", local_files_only=True)
    except (OSError, ValueError):
        return None
    return Path(config).parent.name if config else None


def version_of(source: str) -> str:
    """The commit of a hub model, or a digest of samples of the weights in a folder."""
    if revision := _revision(source):
        return revision
    folder = Path(source)
    digest = hashlib.blake2b(digest_size=8)
    for path in sorted(folder.glob("*.safetensors")) or sorted(folder.glob("*.bin")):
        with path.open("rb") as weights:
            for part in range(64):
                weights.seek(path.stat().st_size * part // 64)
                digest.update(weights.read(65536))
    return digest.hexdigest()
