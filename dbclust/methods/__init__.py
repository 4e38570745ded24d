"""The clustering methods. A new one is a module here, and an entry in METHODS."""

from .dpcm import DPCM
from .fuzzy_cmeans import FUZZY_CMEANS
from .kmeans import KMEANS
from .kprototypes import KPROTOTYPES

METHODS = {method.name: method for method in (DPCM, KPROTOTYPES, KMEANS, FUZZY_CMEANS)}
