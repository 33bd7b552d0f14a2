"""Inference on linear decoders: which features help prediction, given all the others."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
