"""SDE's classifier (Zhou et al. 2020). Needs only torch and transformers."""

from .configuration_sde import SdeConfig
from .modeling_sde import SdeModel, SdeOutput

__all__ = ["SdeConfig", "SdeModel", "SdeOutput"]
