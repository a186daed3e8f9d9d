"""The Enter key, where standard input is our terminal."""

from __future__ import annotations

import os
import select
import termios

STANDARD_INPUT = 0


def is_ours() -> bool:
    """False in the background too, where reading the terminal would suspend the program."""
    try:
        return os.tcgetpgrp(STANDARD_INPUT) == os.getpgrp()
    except OSError:
        return False


def forget_typing() -> None:
    if is_ours():
        termios.tcflush(STANDARD_INPUT, termios.TCIFLUSH)


def enter_pressed() -> bool:
    return is_ours() and bool(select.select([STANDARD_INPUT], [], [], 0)[0]) and b"\n" in os.read(STANDARD_INPUT, 4096)
