"""The program and the probes over the test doubles of CUDA. See tests/doubles/cuda/machine.h."""

import pytest
from driver import BUILD, Kgate

DOUBLES = BUILD / "tests" / "doubles"
LIBRARIES = {
    "KGATE_DRIVER_LIBRARY": "libcudart-double.so",
    "KGATE_NVML_LIBRARY": "libcudart-double.so",
    "KGATE_CUBLAS_LIBRARY": "libcublas-double.so",
    "KGATE_CUBLASLT_LIBRARY": "libcublas-double.so",
    "KGATE_CUDNN_LIBRARY": "libcudnn-double.so",
    "KGATE_CUPTI_LIBRARY": "libcupti.so.13",
}

needs_doubles = pytest.mark.skipif(
    not (DOUBLES / "libcudnn-double.so").exists(), reason="built without CUDA or cuDNN 9.8"
)


def doubled(folder, program="kgate", switches=""):
    """A driver whose `cuda` device is the pretended H100."""
    kgate = Kgate(folder, DOUBLES / "bin" / program)
    del kgate.env["CUDA_VISIBLE_DEVICES"]
    kgate.env.update({name: str(DOUBLES / file) for name, file in LIBRARIES.items()})
    kgate.env["CUDA_DOUBLE"] = switches
    kgate.env["XDG_CACHE_HOME"] = "/dev/null"  # so that no engines race
    return kgate
