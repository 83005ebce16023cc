"""On the very first run, a second process compiles a method's loop while this one compiles the analysis.

They share only the cache of kernels. If the helper is late or fails, the loop is compiled here as it always would be.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from firststory.kernels import on_first_compile


@contextmanager
def precompiling(method: str) -> Iterator[None]:
    """The innermost counts. For a method that has no loop, the helper ends at once."""
    with ExitStack() as stack:

        def start_helper() -> None:
            from subprocess import DEVNULL, Popen

            # -P, so that no module is taken from the folder that the user happens to be in.
            command = [sys.executable, "-P", "-m", "firststory.detection.precompile", method]
            with suppress(OSError):
                helper = stack.enter_context(Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL))
                stack.callback(helper.kill)

        on_first_compile.append(start_helper)
        stack.callback(on_first_compile.remove, start_helper)
        yield
