"""The clustering methods. A new one is a module here, and an entry in METHODS."""

from .autocluster import AUTOCLUSTER
from .cbe.declaration import CBE
from .dpcm.declaration import DPCM
from .enclus.declaration import ENCLUS
from .fuzzy_cmeans import FUZZY_CMEANS
from .kmeans import KMEANS
from .kprototypes import KPROTOTYPES

METHODS = {
    method.name: method
    for method in (DPCM, AUTOCLUSTER, CBE, ENCLUS, KPROTOTYPES, KMEANS, FUZZY_CMEANS)
}
