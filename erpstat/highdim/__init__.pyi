from .base import EmptySelectionWarning as EmptySelectionWarning
from .clustered import Clustered as Clustered
from .clustered import Ensemble as Ensemble
from .corrected_ridge import CorrectedRidge as CorrectedRidge
from .desparsified_lasso import DesparsifiedLasso as DesparsifiedLasso
from .knockoffs import Knockoffs as Knockoffs
from .least_squares import LeastSquares as LeastSquares
from .multi_split import MultiSplit as MultiSplit
