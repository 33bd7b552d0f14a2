from ._participants import read_participants as read_participants
from ._recording import read_recording as read_recording
from ._study import read_study as read_study
from ._table import read_table as read_table
