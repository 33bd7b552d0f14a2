from .design import Design as Design
from .term import TermModel as TermModel
