from .comparison import plot_comparison as plot_comparison
from .curves import plot_curves as plot_curves
from .image import plot_image as plot_image
from .onset import plot_onset as plot_onset
from .planning import plot_audit as plot_audit
from .planning import plot_power as plot_power
from .topomap import plot_topomap as plot_topomap
