"""An ONNX model of the layers that ONNX Runtime hands to cuDNN and cuBLAS, run twice."""

import ctypes
import os

import numpy
import onnx
import onnxruntime

MODEL = """
<ir_version: 10, opset_import: ["": 17]>
layers (float[2, 8, 16, 16] x) => (float[N, M] y) {
    convolved = Conv<pads = [1, 1, 1, 1]>(x, filter, bias)
    normalized = BatchNormalization(convolved, bias, bias, bias, bias)
    widened = ConvTranspose<strides = [2, 2]>(normalized, transposed)
    pooled = AveragePool<kernel_shape = [2, 2], strides = [2, 2]>(widened)
    local = LRN<size = 3>(pooled)
    sequence = ReduceMax<axes = [2], keepdims = 0>(local)
    states, last = LSTM<hidden_size = 16>(sequence, gates, gates)
    flat = Flatten<axis = 2>(last)
    y = Gemm(flat, matrix, bias)
}
"""
WEIGHTS = {
    "filter": (16, 8, 3, 3),
    "bias": (16,),
    "transposed": (16, 16, 2, 2),
    "gates": (1, 64, 16),
    "matrix": (16, 16),
}

model = onnx.parser.parse_model(MODEL)
for name, shape in WEIGHTS.items():
    model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.ones(shape, "f"), name))
onnxruntime.preload_dlls()
session = onnxruntime.InferenceSession(
    model.SerializeToString(), providers=["CUDAExecutionProvider"]
)
session.disable_fallback()
collector = ctypes.CDLL(os.environ["NVTX_INJECTION64_PATH"])
for name in (b"warm-up", b"step"):
    collector.kgate_range_push(name)
    session.run(None, {"x": numpy.ones((2, 8, 16, 16), "f")})
    collector.kgate_range_pop()
