from .effect import Effect as Effect
from .result import Result as Result
from .saving import read_result as read_result
