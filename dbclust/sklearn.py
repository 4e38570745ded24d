"""scikit-learn estimators, one for each method. Editors and type checkers read sklearn.pyi."""

from .api.estimators import ESTIMATORS

globals().update(ESTIMATORS)
__all__ = ["ESTIMATORS"]
__all__ += list(ESTIMATORS)
