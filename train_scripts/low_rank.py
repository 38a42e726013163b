"""Training an encoder through low-rank factors (LoRA, Hu et al. 2022), and merging them into it afterwards."""

import torch
from torch import nn

from idrr.adapter import Factors, merged
from modeling_ipal import IpalModel

_SCALE = 2


def add_factors(model: IpalModel, rank: int) -> None:
    """To every linear layer of the encoder, whose own weights are frozen."""
    from peft import LoraConfig, inject_adapter_in_model

    layers = [name for name, module in model.encoder.named_modules() if isinstance(module, nn.Linear)]
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules=layers), model.encoder)
    if model.config.readout == "mask":
        model.classifier.dense.requires_grad_(False)  # It is pretrained, and the factors' high rate would wreck it.


@torch.no_grad()
def merge_factors(model: IpalModel) -> Factors:
    """Leaves an ordinary model. The factors are first rounded to float16, so that a stored adapter gives the same."""
    factors = {}
    for name, layer in list(model.named_modules()):
        if hasattr(layer, "lora_A"):
            up, down = (_SCALE * layer.lora_B["default"].weight).half(), layer.lora_A["default"].weight.half()
            layer.base_layer.weight.copy_(merged(layer.base_layer.weight, up, down))
            model.set_submodule(name, layer.base_layer)
            factors[f"{name}.weight"] = up, down
    vars(model.encoder).pop("peft_config", None)
    return factors


def has_factors(model: nn.Module) -> bool:
    return any(hasattr(layer, "lora_A") for layer in model.modules())
