"""Implicit discourse relation recognition. Importing this package registers both models with the Auto classes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification

from dataset_scripts.errors import InputError
from idrr import installed_models  # noqa: F401  (before anything else imports the models)
from idrr.annotation.annotator import Annotator
from idrr.annotation.records import Annotation
from idrr.explanation import Explanation, explain
from idrr.models import create_model
from idrr.predictor import Prediction, Predictor
from modeling_ipal import IpalConfig, IpalModel
from modeling_sde import SdeConfig, SdeModel

if TYPE_CHECKING:
    from dataset_scripts.pdtb import load_corpus
    from idrr.metric import RelationMetric

__all__ = [
    "Annotation",
    "Annotator",
    "Explanation",
    "InputError",
    "IpalConfig",
    "IpalModel",
    "Prediction",
    "Predictor",
    "RelationMetric",
    "SdeConfig",
    "SdeModel",
    "create_model",
    "explain",
    "load_corpus",
]

for _config, _model in ((SdeConfig, SdeModel), (IpalConfig, IpalModel)):
    AutoConfig.register(_config.model_type, _config)
    AutoModel.register(_config, _model)
    AutoModelForSequenceClassification.register(_config, _model)

# `datasets` and `evaluate` take seconds to import, and prediction needs neither.
_LAZY = {"load_corpus": "dataset_scripts.pdtb", "RelationMetric": "idrr.metric"}


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return getattr(import_module(_LAZY[name]), name)
    raise AttributeError(f"module 'idrr' has no attribute {name!r}")
