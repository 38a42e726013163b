"""Annotation from Python."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from idrr.annotation.documents import Document, Inputs, Paths, Texts, documents_of
from idrr.annotation.output import check_output, write_annotations
from idrr.annotation.records import Annotation
from idrr.annotation.relations import annotate_windows
from idrr.predictor import Predictor


class Annotator:
    """Finds the relations between adjacent sentences of English text, by default with the shipped model.

    `reading` takes `text_column`, `id_column`, `file_encoding`, `delimiter` and `sheet`, as the command's flags.
    """

    def __init__(self, predictor: Predictor | None = None) -> None:
        self.predictor = predictor or Predictor.from_pretrained()

    def annotate(self, texts: Texts) -> Iterator[Annotation]:
        """One text, many texts, `(id, text)` pairs, or a mapping from ids to texts."""
        return self._flattened(documents_of(texts))

    def annotate_files(self, paths: Paths, **reading: Any) -> Iterator[Annotation]:
        """Text files, tables of ids and texts, or folders of them."""
        return self._flattened(Inputs.of(paths, **reading))

    def save(self, paths: Paths, output: str | Path, *, overwrite: bool = False, **reading: Any) -> None:
        """Annotate files into JSON Lines, or a page if `output` ends in `.html`. The same call resumes a killed one."""
        output = Path(output).expanduser()
        check_output(output, overwrite)
        write_annotations(Inputs.of(paths, output, **reading), self.predictor, overwrite)

    def _flattened(self, documents: Iterable[Document]) -> Iterator[Annotation]:
        return (annotation for window, _ in annotate_windows(documents, self.predictor) for annotation in window)
