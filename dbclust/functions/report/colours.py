"""The colours of clusters and of differences, in the report and in plots."""

# Neighbours differ in hue, and each is dark enough to carry white text.
_CLUSTERS = (
    *("#2f6db5", "#cf6a0a", "#23875d", "#c43d3d", "#7d56bd", "#8a6240", "#c9489a", "#0e8fa3"),
    *("#828a12", "#5b6878", "#17356e", "#7a1f35", "#12503a", "#a98100", "#47267d", "#23272e"),
)
_HIGHER, _LOWER = (240, 146, 64), (96, 160, 224)  # light enough to carry dark text
_FAINTEST = 0.12  # the least tint that still reads as a colour in print


def cluster_colour(cluster: int) -> str:
    return _CLUSTERS[cluster % len(_CLUSTERS)]


def difference_colour(effect: float) -> str:
    """From blue at -1 to orange at 1, which colour-blind readers tell apart too."""
    depth = _FAINTEST + (1 - _FAINTEST) * min(abs(effect), 1)
    channels = (255 + depth * (each - 255) for each in (_HIGHER if effect > 0 else _LOWER))
    return "#" + "".join(f"{round(each):02x}" for each in channels)
