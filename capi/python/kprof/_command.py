"""The `kprof` on the PATH, which becomes the compiled command inside the package."""

import os
import signal
import sys

from . import _cupti
from ._library import PREFIX


def main() -> None:
    if not os.environ.get(_cupti.VARIABLE) and (cupti := _cupti.for_another_process()):
        os.environ[_cupti.VARIABLE] = str(cupti)
    # Python ignores these, and an ignored signal stays so across exec.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    command = PREFIX / "bin" / "kprof"
    os.execv(command, [str(command), *sys.argv[1:]])
