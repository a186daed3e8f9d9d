from contextlib import closing
from pathlib import Path

import pytest

from stepwatch.protocols.errors import StationError
from stepwatch.runtime.web.tasks import MOST_WAITING, Tasks
from tests.commands.harness import wait_until
from tests.web import chores


@pytest.fixture
def tasks():
    with closing(Tasks()) as tasks:
        yield tasks


def test_a_task_gives_its_result_or_its_cause_and_the_next_one_still_runs(tasks):
    died, refused = tasks.submit("die", "", chores.die), tasks.submit("refuse", "", chores.refuse)
    added = tasks.submit("add", "", chores.add, first=1, second=2)
    wait_until(lambda: added.over)
    assert (died.state, refused.state, refused.error) == ("failed", "failed", "there is nothing to teach")
    assert "died with status 3" in died.error
    assert (added.state, added.doing, added.result["sum"]) == ("done", "Adding", 3)
    assert added.result["niceness"] >= 10


def test_cancelling_ends_the_process_and_the_queue_is_bounded(tasks):
    first, *others = [tasks.submit("linger", str(number), chores.linger) for number in range(MOST_WAITING)]
    with pytest.raises(StationError, match="waiting already"):
        tasks.submit("linger", "", chores.linger)
    wait_until(lambda: first.doing)
    assert tasks.unfinished("1") == others[:1]
    assert tasks.cancel(first.id).state == "cancelled"
    wait_until(lambda: not Path("/proc", first.doing).exists() and others[0].state == "running")
