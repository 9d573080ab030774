"""ONNX Runtime on a convolution and a product. The argument chooses what lies between them: a node
that only the CPU has ("split"), or one whose work depends on a value ("size", "branch")."""

import sys

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


def branch(name, kind):
    output = helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
    return helper.make_graph([helper.make_node(kind, ["features"], [name])], name, [], [output])


MIDDLES = {
    "plain": [helper.make_node("Softmax", ["features"], ["chosen"])],
    "split": [helper.make_node("Hardmax", ["features"], ["chosen"])],
    "size": [
        helper.make_node("NonZero", ["features"], ["places"]),
        helper.make_node("Size", ["places"], ["count"]),
        helper.make_node("Cast", ["count"], ["factor"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["features", "factor"], ["chosen"]),
    ],
    "branch": [
        helper.make_node("ReduceMax", ["features"], ["most"], keepdims=0),
        helper.make_node("Cast", ["most"], ["any"], to=TensorProto.BOOL),
        helper.make_node(
            "If",
            ["any"],
            ["chosen"],
            then_branch=branch("yes", "Relu"),
            else_branch=branch("no", "Neg"),
        ),
    ],
}
graph = helper.make_graph(
    [
        helper.make_node("Conv", ["image", "filters"], ["features"]),
        *MIDDLES[sys.argv[1]],
        helper.make_node("MatMul", ["chosen", "weights"], ["scores"]),
        helper.make_node("Slice", ["scores", "zeros", "ones"], ["first"]),
    ],
    "model",
    [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 4, 10, 10])],
    [helper.make_tensor_value_info("first", TensorProto.FLOAT, [1, 1, 1, 1])],
    [
        numpy_helper.from_array(np.ones((8, 4, 3, 3), np.float32), "filters"),
        numpy_helper.from_array(np.ones((8, 2), np.float32), "weights"),
        numpy_helper.from_array(np.zeros(4, np.int64), "zeros"),
        numpy_helper.from_array(np.ones(4, np.int64), "ones"),
    ],
)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
onnxruntime.preload_dlls()
session = onnxruntime.InferenceSession(
    model.SerializeToString(), providers=["CUDAExecutionProvider"]
)
session.run(None, {"image": np.ones((1, 4, 10, 10), np.float32)})
