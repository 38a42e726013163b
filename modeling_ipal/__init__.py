"""IPAL (Ruan et al. 2020). Needs only torch and transformers."""

from .configuration_ipal import IpalConfig
from .modeling_ipal import IpalModel, IpalOutput

__all__ = ["IpalConfig", "IpalModel", "IpalOutput"]
