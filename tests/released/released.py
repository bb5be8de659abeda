"""What was kept of kprof 0.1.0. Nothing in its folder may be edited to make a test pass.

include/     its public headers
symbols.txt  what its shared library exported, but for the weak symbols of which each program has its own copy
flags.txt    each subcommand, and its flags
programs/    programs that passed on it
saved/       reports and a journal that it wrote on the simulator, so their figures are not a GPU's
"""

from pathlib import Path

RELEASED = Path(__file__).resolve().parent / "0.1.0"
WARPS = "sm__warps_launched.sum"
