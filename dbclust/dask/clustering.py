"""One run of a method on a cluster, start to end."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import duckdb
from distributed import Client, Future

from ..core.errors import DbclustError, alternatives
from ..core.executor import Executor
from ..core.limits import EXACT_ROWS
from ..core.options import ENCODING, FILTER, GROUP_BY, LABEL_COLUMN, OVERWRITE, SAMPLE, SHEET
from ..core.settings import Settings
from ..core.work import Work
from ..functions.registry import FUNCTIONS
from ..methods import METHODS
from ..methods.method import Method
from ..models.store import ModelStore
from ..pipeline.calls import Call
from ..pipeline.clustering import Clustering
from ..pipeline.labelling import Labelling, Tally
from ..pipeline.running import fit_and_label
from ..source.files import check_file_options
from ..source.relation import Source
from ..source.saving import renaming_notes
from .database import Environment
from .kernels import ClusterWork
from .labelling import Labelled, LabelPass, label_partition, tally_of, write_partition
from .listing import Location, list_files
from .output import OutputFolder
from .partitions import Partition, open_dataset, read_schema
from .questions import ClusterSession
from .result import DatasetResult
from .tasks import Tasks


def cluster(
    client: Client,
    source: Location | Sequence[Location],
    output: Location,
    *,
    method: str = "dpcm",
    **options: Any,
) -> DatasetResult:
    """Cluster Parquet files, and write them with their labels into the folder `output`.

    `source` is a folder, a glob or a list of them, on a file system that the workers share.
    `options` are the method's own; `overwrite` allows replacing an earlier output.
    """
    if not isinstance(client, Client) or client.asynchronous:
        raise DbclustError("The first argument must be a synchronous dask.distributed Client.")
    with ExitStack() as stack:
        con = stack.enter_context(duckdb.connect())
        listing = list_files(source)
        settings = _settings(method, listing.name, options)
        folder = OutputFolder(output, listing, settings[OVERWRITE])
        staging = stack.enter_context(folder.staging())
        schema, environment = read_schema(Executor(con), listing), Environment.of(con)
        partitions = [
            Partition(file, number, schema, environment)
            for number, file in enumerate(listing.files)
        ]
        tasks = Tasks(client)
        stack.callback(tasks.cancel)
        work = stack.enter_context(_work(Executor(con).thread_count(), tasks, settings[SAMPLE]))
        session = ClusterSession(con, work, tasks, partitions)
        stack.enter_context(session.cleanups)
        rows = open_dataset(session, listing, schema, settings[FILTER])
        if rows.find(settings[LABEL_COLUMN]) in schema.hive_columns:
            raise DbclustError(
                f"{listing.name} is partitioned by {settings[LABEL_COLUMN]!r}, which would hide "
                "the labels. Choose another label_column."
            )
        clustering, written = _run(METHODS[method], session, rows, settings, staging)
        folder.publish(staging, written)
    return DatasetResult(clustering, work, folder)


def _settings(method: str, source: str, options: dict[str, Any]) -> Settings:
    if method not in METHODS:
        raise DbclustError(f"There is no method {method!r}. {alternatives(str(method), METHODS)}")
    if options.get("model") or options.get("replace_model"):
        raise DbclustError(
            "A run on a cluster has no database to store a model in. Use the result's "
            "export(path), and cluster_import to load that file."
        )
    settings = FUNCTIONS[method].settings(options | {"source": source})
    if settings[GROUP_BY]:
        raise DbclustError(
            "A run on a cluster does not take `group_by`. Run each group with `filter`, or use "
            "one machine."
        )
    check_file_options("", settings[ENCODING], settings[SHEET])
    return settings


def _work(threads: int, tasks: Tasks, sample: int | None) -> Work:
    """A fit of the default size is over before the workers could have its arrays."""
    is_large = sample is not None and (sample == 0 or sample > EXACT_ROWS)
    return ClusterWork(threads, tasks) if is_large else Work(threads)


def _run(
    method: Method, session: ClusterSession, source: Source, settings: Settings, staging: Path
) -> tuple[Clustering, list[Path]]:
    tasks, partitions = session.tasks, session.partitions

    def label(narrowed: Source, labelling: Labelling) -> tuple[Tally, "list[Future[Labelled]]"]:
        """Ids follow the sizes over all partitions, so labels wait on the workers until then."""
        with session.work.stage("label"):
            shared = tasks.share(LabelPass(labelling, narrowed.relation))
            labelled = [tasks.submit(label_partition, each, shared) for each in partitions]
            tallies = tasks.gather([tasks.submit(tally_of, each) for each in labelled])
        return reduce(Tally.add, tallies), labelled

    call = Call(session, settings, ModelStore(session), lambda: source)
    fits, model, _, labelled = fit_and_label(method, call, label, writes_labels=False)
    notes = renaming_notes([each.name for each in source.columns], [settings[LABEL_COLUMN]])
    model = replace(model, shared_notes=notes + model.shared_notes)
    with session.work.stage("write"):
        writes = [
            tasks.submit(write_partition, *pair, model.ids, settings[LABEL_COLUMN], staging)
            for pair in zip(partitions, labelled, strict=True)
        ]
        return Clustering(fits, model, None), tasks.gather(writes)
