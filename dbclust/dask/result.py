"""What a run on a cluster returns."""

from typing import NoReturn

import pyarrow as pa

from ..api.result import Result
from ..core.caching import cached_property
from ..core.errors import DbclustError
from ..core.rows import Array
from ..core.work import Work
from ..pipeline.clustering import Clustering
from .output import OutputFolder


class DatasetResult(Result):
    """The summary and the model. The labels are in `files`, under the folder `output`."""

    def __init__(self, clustering: Clustering, work: Work, output: OutputFolder) -> None:
        super().__init__(clustering, work)
        self.output = output.path
        self.files = output.files  # in the order of the input's

    @property
    def labels(self) -> Array:
        self._refuse_rows()

    @cached_property
    def per_row(self) -> pa.Table:
        self._refuse_rows()

    def _refuse_rows(self) -> NoReturn:
        raise DbclustError(f"The rows stayed on the cluster. Read their labels from {self.output}.")
