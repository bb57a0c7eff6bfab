"""One module for each tool whose files are read."""

from functools import partial

from cuewise.log.tools import bids, eprime, jatos
from cuewise.log.tools.datashop import DataShop
from cuewise.log.tools.gorilla import Gorilla
from cuewise.log.tools.jspsych import JsPsych
from cuewise.log.tools.kahoot import Kahoot
from cuewise.log.tools.opensesame import OpenSesame
from cuewise.log.tools.psychopy import PsychoPy
from cuewise.log.tools.tool import Tool
from cuewise.tables.inputs import read_sheet
from cuewise.tables.sheet import Sheet

TOOLS = (DataShop(), Gorilla(), JsPsych(), Kahoot(), OpenSesame(), PsychoPy(), eprime.EPrime())

read_with_tools = partial(
    read_sheet, parsers=(eprime.parse, jatos.parse), completed=bids.with_entities
)
"""`read_sheet`, for files that may also be JSON, an E-Prime log or part of a BIDS folder."""


def recognised(sheet: Sheet) -> Tool:
    """Find the tool that wrote the files, where their columns tell."""
    return next((tool for tool in TOOLS if tool.wrote(sheet)), Tool())
