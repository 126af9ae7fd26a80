import os
import subprocess
import sys

# Under pip, CHOLMOD brings a BLAS of its own. A copy of the first one stands in for it.
LOAD_LATE = """
import ctypes, shutil, sys
from threadpoolctl import threadpool_info
from levelrank.runtime.threads import one_thread

def threads():
    return {each["filepath"]: each["num_threads"] for each in threadpool_info()
            if each["user_api"] == "blas"}

with one_thread():
    late = shutil.copy(next(iter(threads())), sys.argv[1])
    ctypes.CDLL(late)
    usual = threads()[late]
    with one_thread():
        import levelrank.linalg.cholmod
    assert set(threads().values()) == {1}, threads()
assert set(threads().values()) == {usual}, threads()
"""


def test_a_blas_that_is_loaded_late_is_held_and_released(cholmod, tmp_path):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", LOAD_LATE, tmp_path], env=environment, check=True)
