from .em import Factors as Factors
from .em import fit_factors as fit_factors
from .model import FactorModel as FactorModel
from .number import FactorChoice as FactorChoice
from .number import choose_n_factors as choose_n_factors
