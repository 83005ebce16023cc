from firststory.cli.first_run import precompiling
from firststory.kernels import on_first_compile


def test_no_helper_is_started_once_the_run_is_over():
    with precompiling("default"):
        assert len(on_first_compile) == 1
    assert not on_first_compile
