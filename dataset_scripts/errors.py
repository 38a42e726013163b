"""The one error that a user's mistake raises, and how commands report it."""

import logging
import os
import sys
from collections.abc import Callable


class InputError(ValueError):
    """Bad input. The message names the place, sets the expected beside the found, and suggests a remedy.

    Commands print it without a traceback.
    """


def run_command(command: Callable[[], object]) -> int:
    """Run a command with its log on standard error, and give its exit status."""
    logger = logging.getLogger("idrr")
    handler = logging.StreamHandler(sys.stderr)
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        command()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        logger.removeHandler(handler)
    return 0
