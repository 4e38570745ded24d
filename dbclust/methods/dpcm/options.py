"""The options of `dpcm`."""

from ...core.errors import DbclustError
from ...core.options import K
from ...core.settings import NUMBER, TEXT, Option, Settings

P = Option("p", NUMBER, 0.015, "The share of pairs within the cutoff.", (), 0, 1, exclusive=True)
DC = Option("dc", NUMBER, None, "The cutoff itself, instead of `p`.", minimum=0, exclusive=True)
KERNEL = Option(
    "kernel", TEXT, "gaussian", "How neighbours add to density.", ("gaussian", "cutoff")
)
RHO_MIN = Option("rho_min", NUMBER, None, "With `delta_min`: the least rho of a centre.", minimum=0)
DELTA_MIN = Option(
    "delta_min", NUMBER, None, "With `rho_min`: the least delta of a centre.", minimum=0
)
CENTRE_OPTIONS = (RHO_MIN, DELTA_MIN)


def check_centre_options(settings: Settings) -> None:
    if (settings[RHO_MIN] is None) != (settings[DELTA_MIN] is None):
        raise DbclustError("rho_min and delta_min choose the centres together. Give both.")
    if settings[RHO_MIN] is not None and settings[K] is not None:
        raise DbclustError("k and rho_min with delta_min both choose the centres. Give one.")


def check_options(settings: Settings) -> None:
    check_centre_options(settings)
    if settings[DC] is not None and settings[P] != P.default:
        raise DbclustError("p and dc both set the cutoff. Give one.")
