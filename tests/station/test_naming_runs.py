import pytest

from stepwatch.protocols.errors import StationError
from tests.commands.harness import wait_until
from tests.station.harness import Site, camera_on


def test_a_command_takes_the_beginning_of_an_id_or_the_last_run_that_ended(world, tmp_path):
    site = Site(tmp_path, {"main": camera_on(world, world.resting)})

    def labelled(run):
        return site.control.send("label", labels={"order": "17"}, run=run)["run"]

    def started():
        wait_until(lambda: site.control.status()["cameras"]["main"]["frames"])
        site.control.send("start")
        wait_until(lambda: site.control.status()["cameras"]["main"]["run"])
        return site.control.status()["cameras"]["main"]["run"]

    with site.station():
        first = started()
        with pytest.raises(StationError, match="no run has ended at camera main"):
            labelled("last")
        site.control.send("stop")
        second = started()
        assert labelled("last") == labelled(first[:8]) == first != second
        wait_until(lambda: len(site.rows("SELECT id FROM runs")) == 2)
        assert labelled(second[:8]) == second
    with site.station():
        assert labelled("last") == second
