"""Work for the tests of tasks, in a module that their process can import."""

import os
import time

from stepwatch.protocols.errors import ModelError


def add(progress, first, second):
    print("what a library prints")
    progress("Adding", 0.5)
    return {"sum": first + second, "niceness": os.nice(0)}


def refuse(progress):
    raise ModelError("there is nothing to teach")


def die(progress):
    os._exit(3)


def linger(progress):
    progress(str(os.getpid()), None)
    time.sleep(600)
