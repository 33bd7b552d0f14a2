"""The factor model of dependence, Sigma = Psi + B B', and the choice of its size."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
