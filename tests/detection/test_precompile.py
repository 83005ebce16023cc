import firststory
from firststory.detection import loop
from firststory.detection.precompile import compile_loop


def test_the_helper_compiles_the_very_loop_that_a_run_needs():
    firststory.detect(["A ferry sank off Lombok on Tuesday."])
    needed = list(loop.run.signatures)
    compile_loop("default")
    assert loop.run.signatures == needed
