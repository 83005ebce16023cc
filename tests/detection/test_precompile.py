import firststory
from firststory.detection import loop
from firststory.detection.precompile import compile_loop, precompiling
from firststory.kernels import compiler


def test_the_helper_compiles_the_very_loop_that_a_run_needs():
    firststory.detect(["A ferry sank off Lombok on Tuesday."])
    needed = list(loop.run.signatures)
    compile_loop("default")
    assert loop.run.signatures == needed


def test_no_helper_is_started_once_the_run_is_over():
    with precompiling("default"):
        assert len(compiler.on_first_compile) == 1
    assert not compiler.on_first_compile
