"""ONNX Runtime on a convolution and a product. With "split", a node that only the CPU has lies
between them."""

import sys

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

middle = "Hardmax" if "split" in sys.argv else "Softmax"
graph = helper.make_graph(
    [
        helper.make_node("Conv", ["image", "filters"], ["features"]),
        helper.make_node(middle, ["features"], ["chosen"]),
        helper.make_node("MatMul", ["chosen", "weights"], ["scores"]),
    ],
    "model",
    [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 4, 10, 10])],
    [helper.make_tensor_value_info("scores", TensorProto.FLOAT, [1, 8, 8, 2])],
    [
        numpy_helper.from_array(np.ones((8, 4, 3, 3), np.float32), "filters"),
        numpy_helper.from_array(np.ones((8, 2), np.float32), "weights"),
    ],
)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
onnxruntime.preload_dlls()
session = onnxruntime.InferenceSession(
    model.SerializeToString(), providers=["CUDAExecutionProvider"]
)
session.run(None, {"image": np.ones((1, 4, 10, 10), np.float32)})
