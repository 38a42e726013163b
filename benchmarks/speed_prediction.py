"""One way to predict, measured from the start of its process."""

import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import transformers
from torch import Tensor, nn

from idrr import Predictor
from idrr.models import load_model
from idrr.tokenization import Pair

_SINGLE_PAIRS = 21


@dataclass
class Measurement:
    start_up: float = 0
    latency: float = 0
    seconds: float = float("inf")
    megabytes: float = 0
    operations: int = 0
    """In the encoder's linear layers. Counted in our float32 run, which computes nothing that is not needed."""
    labels: list[str] = field(default_factory=list)

    def count(self, linear: nn.Linear, inputs: tuple[Tensor]) -> None:
        self.operations += 2 * inputs[0].numel() * linear.out_features


def _labeller(system: str, name: str, measurement: Measurement) -> Callable[[Sequence[Pair]], list[str]]:
    if system == "pipeline":
        model, tokenizer = load_model(name)
        pipeline = transformers.pipeline("text-classification", model=model, tokenizer=tokenizer, device="cpu")
        return lambda pairs: [
            row["label"] for row in pipeline([{"text": a, "text_pair": b} for a, b in pairs], batch_size=32)
        ]
    predictor = Predictor.from_pretrained(name, "cpu", int8=system == "int8")
    for module in predictor.model.encoder.modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(measurement.count)
    return lambda pairs: [prediction.label for prediction in predictor.predict(pairs)]


def measure(system: str, model: str, pairs: Sequence[Pair], repeats: int, launched: float) -> Measurement:
    """Start-up lasts from `launched` to the first answer."""
    transformers.logging.disable_progress_bar()
    result = Measurement()
    label = _labeller(system, model, result)
    label(pairs[:1])
    result.start_up = time.time() - launched

    def timed(some: Sequence[Pair]) -> float:
        result.operations, started = 0, time.perf_counter()
        result.labels = label(some)
        return time.perf_counter() - started

    if repeats:
        result.latency = statistics.median(timed([pair]) for pair in pairs[:: max(1, len(pairs) // _SINGLE_PAIRS)])
        result.seconds = min(timed(pairs) for _ in range(repeats))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    result.megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return result
