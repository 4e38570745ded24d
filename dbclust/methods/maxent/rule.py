"""A fitted clustering as plain arrays: a cost rule, and the fitted rows that break it."""

import numpy as np

from ... import udfs
from ...core.rows import Array, Space
from ...core.work import Work
from ...udfs.coded import Costs
from ..method import Arrays, Assigner, Assignment
from .coding import CodedTable, Coding
from .partitions import cheapest


def rule_arrays(table: CodedTable, costs: Costs, labels: Array, work: Work) -> Arrays:
    rows, coding, coded = table
    is_exception = cheapest(coded.numbers, coded.cells, costs, work)[0] != labels
    exceptions = {
        "exception_numbers": rows.numbers[is_exception],
        "exception_codes": rows.codes[is_exception],
        "exception_labels": labels[is_exception],
    }
    return coding._asdict() | costs._asdict() | exceptions


def without_rows(arrays: Arrays) -> Arrays | None:
    return None if len(arrays["exception_labels"]) else arrays


def cheapest_label(arrays: Arrays, space: Space) -> Assigner:
    """A row takes its cheapest cluster. A fitted row keeps the label that it was fitted with."""
    coding = Coding(*(arrays[name] for name in Coding._fields))
    costs = Costs(*(arrays[name] for name in Costs._fields))
    exception_labels, exceptions = arrays["exception_labels"], None
    if len(exception_labels):
        exceptions = udfs.lookup.row_table(arrays["exception_numbers"], arrays["exception_codes"])

    def assign(numbers: Array, codes: Array) -> Assignment:
        labels, _ = cheapest(*coding.apply(numbers, codes), costs)
        if exceptions:
            equal = udfs.lookup.find_rows(exceptions, numbers, codes)
            labels = np.where(equal < 0, labels, exception_labels[equal])
        return Assignment(labels, {})

    return assign
