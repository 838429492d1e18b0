"""Understanding a trained network: which inputs matter, what if, the best inputs, and how sure it is."""

from annstudio.analysis.explain.conformal import with_intervals
from annstudio.analysis.explain.optimum import best_inputs
from annstudio.analysis.explain.ranking import importance, importance_pictures
from annstudio.analysis.explain.what_if import response

__all__ = ["best_inputs", "importance", "importance_pictures", "response", "with_intervals"]
