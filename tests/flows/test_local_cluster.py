import pytest
from distributed import Nanny

from gazerange_flows.clusters import THREAD_VARIABLES, local_cluster


def test_a_worker_that_is_slow_to_die_does_not_hide_ctrl_c(monkeypatch):
    for name in THREAD_VARIABLES:  # so that the nanny's changes to them are undone
        monkeypatch.setenv(name, "1")
    usual = Nanny.kill

    async def kill(nanny, **options):
        await usual(nanny, **options)
        raise TimeoutError

    monkeypatch.setattr(Nanny, "kill", kill)
    with pytest.raises(KeyboardInterrupt), local_cluster(1):
        raise KeyboardInterrupt
