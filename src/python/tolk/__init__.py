"""Trains the Transformer for translation, translates, and scores translations.

A wrong call, configuration or input raises ValueError, and any other failure RuntimeError.
Messages go to the logger "tolk", which shows them on standard error.
"""

import logging

from ._scoring import Scores, score
from ._training import Progress, train
from ._translating import Translation, Translator
from .lib._metrics import version as __version__

__all__ = ["Progress", "Scores", "Translation", "Translator", "__version__", "score", "train"]

_logger = logging.getLogger(__name__)
if not _logger.handlers:
    _logger.addHandler(logging.StreamHandler())
    _logger.propagate = False
if _logger.level == logging.NOTSET:
    _logger.setLevel(logging.INFO)
