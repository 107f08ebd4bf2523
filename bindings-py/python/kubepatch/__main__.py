"""The `kubepatch` command, which is also `python -m kubepatch`."""

import os
import signal
import sys

from ._native import _command


def _script() -> bytes:
    """What `kubepatch envtest` leaves as kube-apiserver and etcd."""
    interpreter = sys.executable.replace("'", "'\\''")
    # A suite's own folder, which `-c` would search first, may hold files named as Python's modules.
    code = "import sys; sys.path[:] = filter(None, sys.path); del sys.argv[0]; import kubepatch.__main__ as m; m.main()"
    return os.fsencode(f"""#!/bin/sh\nexec '{interpreter}' -c '{code}' "$0" "$@"\n""")


def main() -> None:
    """Runs the command, and exits with its code."""
    # Python's handler would wait until the command has ended. An ignored Ctrl-C stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Python ignores this one, and the programs that the command runs would inherit that.
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    sys.exit(_command(sys.argv, _script()))


if __name__ == "__main__":
    main()
