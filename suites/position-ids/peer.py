"""The position-ids pair as ONNX graphs, run by ONNX Runtime. See README.md beside this file.

PyTorch only holds the tensors. It is imported first, so that ONNX Runtime finds NVIDIA's libraries.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import peers
import torch

# isort: split
import kgate
import numpy
import onnx
import onnxruntime

SIZES: peers.Sizes = {
    "smoke": {
        "layers": 6,
        "batch": 2,
        "seq": 8,
        "q_heads": 4,
        "kv_heads": 2,
        "head_dim": 32,
        "rotary_dim": 16,
        "sections": [3, 3, 2],
        "theta": 1e4,
        "max_pos": 128,
    },
    "full": {
        "layers": 6,
        "batch": 1,
        "seq": 1024,
        "q_heads": 8,
        "kv_heads": 2,
        "head_dim": 256,
        "rotary_dim": 64,
        "sections": [11, 11, 10],
        "theta": 1e7,
        "max_pos": 4096,
    },
}
VARIANTS = ("baseline", "optimized")
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
ELEMENT_TYPES = {
    torch.float16: numpy.float16,
    torch.float32: numpy.float32,
    torch.int64: numpy.int64,
}
# Old enough for any ONNX Runtime since 1.18, whatever the onnx package's newest are.
OPSET, IR_VERSION = 21, 10
CONTRIB = "com.microsoft"


class Case:
    """The inputs. The positions and the tables are on the host, and q and k on the device."""

    def __init__(self, inputs: peers.Inputs) -> None:
        self.device, self.from_file = inputs.device, inputs.file is not None
        self.layers, self.head_dim = inputs.integer("layers"), inputs.integer("head_dim")
        self.tokens = (inputs.integer("batch"), inputs.integer("seq"))
        self.heads = {"q": inputs.integer("q_heads"), "k": inputs.integer("kv_heads")}
        self.sections = inputs.integers("sections")
        rotary_dim, max_pos = inputs.integer("rotary_dim"), inputs.integer("max_pos")
        if len(self.sections) != 3 or rotary_dim % 2 or rotary_dim > self.head_dim:
            raise ValueError(
                "sections takes three numbers, and rotary_dim an even one up to head_dim"
            )
        self.half = rotary_dim // 2
        self.projections = {
            name: inputs.tensor(
                name, (self.layers, *self.tokens, heads * self.head_dim), torch.half
            )
            for name, heads in self.heads.items()
        }
        on_host = peers.Inputs(torch.device("cpu"), inputs.params, inputs.file)
        drawn = on_host.tensor("position_ids", (3, *self.tokens), torch.float64, (0, max_pos))
        self.positions = drawn.long()
        self.tables = self.read_tables(inputs, max_pos)

    def read_tables(self, inputs: peers.Inputs, max_pos: int) -> peers.Outputs:
        if self.from_file:
            return {
                name: inputs.tensor(f"{name}_table", (max_pos, self.half), torch.float32).cpu()
                for name in ("cos", "sin")
            }
        exponents = torch.arange(self.half, dtype=torch.float64) / -self.half
        frequencies = (float(inputs.params["theta"]) ** exponents).float()
        angles = torch.outer(torch.arange(max_pos).float(), frequencies).double()
        return {"cos": angles.cos().float(), "sin": angles.sin().float()}


class Graph:
    """Nodes by name. Asking again for a name yields the node that has it, as in a model builder."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.nodes: dict[str, Any] = {}
        self.constants: dict[str, Any] = {}

    def node(self, name: str, op: str, *inputs: str, **attributes: int | str | list[int]) -> str:
        if name not in self.nodes:
            self.nodes[name] = onnx.helper.make_node(op, inputs, [name], name, **attributes)
        return name

    def constant(self, name: str, value: torch.Tensor) -> str:
        if name not in self.constants:
            self.constants[name] = onnx.numpy_helper.from_array(value.numpy(), name)
        return name

    def integers(self, value: int | Sequence[int]) -> str:
        return self.constant(f"constant/{value}", torch.tensor(value, dtype=torch.int64))

    def axis(self, axis: int) -> str:
        plane = self.node(f"axis{axis}/plane", "Gather", "position_ids", self.integers([axis]))
        return self.node(f"axis{axis}/positions", "Squeeze", plane, self.integers([0]))

    def table_rows(self, name: str) -> str:
        """One row of the table for each token, its columns taken from the three axes."""
        table = self.constant(f"{name}/table", self.case.tables[name])
        taken = [self.node(f"{name}/axis{a}", "Gather", table, self.axis(a)) for a in range(3)]
        columns, mixed = torch.arange(self.case.half), taken[0]
        for axis in (2, 1):
            owned = (columns % 3 == axis) & (columns < 3 * self.case.sections[axis])
            mask = self.constant(f"axis{axis}/columns", owned)
            mixed = self.node(f"{name}/with{axis}", "Where", mask, taken[axis], mixed)
        return self.node(name, "Reshape", mixed, self.integers([-1, self.case.half]))

    def numbered(self, scope: str, count: str, shape: str) -> str:
        numbers = self.node(f"{scope}/range", "Range", self.integers(0), count, self.integers(1))
        return self.node(scope, "Reshape", numbers, shape)

    def own_row_numbers(self, x: str) -> str:
        scope = f"{x}/ids"
        dims = self.node(f"{scope}/dims", "Shape", x)
        batch = self.node(f"{scope}/batch", "Gather", dims, self.integers([0]))
        seq = self.node(f"{scope}/seq", "Gather", dims, self.integers([1]))
        count = self.node(f"{scope}/count", "Mul", batch, seq)
        return self.numbered(
            scope, count, self.node(f"{scope}/shape", "Concat", batch, seq, axis=0)
        )

    def shared_row_numbers(self) -> str:
        dims = self.node("ids/dims", "Shape", "position_ids")
        shape = self.node("ids/shape", "Slice", dims, self.integers([1]), self.integers([3]))
        flat = self.node("ids/flat", "Reshape", "position_ids", self.integers([3, -1]))
        flat_dims = self.node("ids/flat_dims", "Shape", flat)
        return self.numbered(
            "ids", self.node("ids/count", "Gather", flat_dims, self.integers(1)), shape
        )

    def rotate(self, x: str, heads: int, ids: str) -> None:
        tables, swap = (self.table_rows("cos"), self.table_rows("sin")), [0, 2, 1, 3]
        y = self.node(f"{x}/heads", "Reshape", x, self.integers([0, 0, heads, self.case.head_dim]))
        y = self.node(f"{x}/heads_first", "Transpose", y, perm=swap)
        y = self.node(f"{x}/widened", "Cast", y, to=onnx.TensorProto.FLOAT)
        sizes = {"num_heads": heads, "rotary_embedding_dim": 2 * self.case.half}
        y = self.node(f"{x}/rotated", "RotaryEmbedding", y, ids, *tables, domain=CONTRIB, **sizes)
        y = self.node(f"{x}/rounded", "Cast", y, to=onnx.TensorProto.FLOAT16)
        y = self.node(f"{x}/tokens_first", "Transpose", y, perm=swap)
        self.node(f"{x}/out", "Reshape", y, self.integers([0, 0, heads * self.case.head_dim]))

    def serialized(self, inputs: peers.Outputs, outputs: peers.Outputs) -> bytes:
        def declare(name: str, tensor: torch.Tensor) -> Any:  # noqa: ANN401
            # With fixed sizes, ONNX Runtime would fold the row numbers into a constant.
            dims: list[int | str | None] = [None] * tensor.dim()
            if name in inputs:
                is_positions = name == "position_ids"
                dims = [3, "batch", "seq"] if is_positions else ["batch", "seq", tensor.shape[-1]]
            element = onnx.helper.np_dtype_to_tensor_dtype(numpy.dtype(ELEMENT_TYPES[tensor.dtype]))
            return onnx.helper.make_tensor_value_info(name, element, dims)

        graph = onnx.helper.make_graph(
            list(self.nodes.values()),
            "position-ids",
            [declare(*entry) for entry in inputs.items()],
            [declare(*entry) for entry in outputs.items()],
            list(self.constants.values()),
        )
        opsets = [onnx.helper.make_opsetid("", OPSET), onnx.helper.make_opsetid(CONTRIB, 1)]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        return bytes(model.SerializeToString())


def open_session(model: bytes, device: torch.device) -> Any:  # noqa: ANN401
    options = onnxruntime.SessionOptions()
    # It warns that shape arithmetic stays on the host, which is what this pair is about.
    options.log_severity_level = 3
    options.intra_op_num_threads = torch.get_num_threads()
    # A pool that spins after its run would take the cores from the other variant's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    provider = PROVIDERS[device.type]
    if provider not in onnxruntime.get_available_providers():
        raise RuntimeError(f"this ONNX Runtime has no {provider}; install onnxruntime-gpu")
    # Some versions merge the three axes' Gathers, in both variants. Unmerged, the node counts are
    # the suite's on every version.
    session = onnxruntime.InferenceSession(
        model, options, providers=[provider], disabled_optimizers=["GatherSliceToSplitFusion"]
    )
    # A provider that fails to load is replaced by the CPU's, with only a warning.
    if provider not in session.get_providers():
        raise RuntimeError(f"ONNX Runtime could not start its {provider}")
    session.disable_fallback()
    return session


class Variant:
    """One graph's session, bound to tensors that stay where they are."""

    def __init__(self, case: Case, name: str) -> None:
        self.outputs = {key: torch.zeros_like(x) for key, x in case.projections.items()}
        graph, fed, fetched = Graph(case), {"position_ids": case.positions}, {}
        for layer in range(case.layers):
            for key, heads in case.heads.items():
                x = f"layer{layer}/{key}"
                ids = graph.own_row_numbers(x) if name == "baseline" else graph.shared_row_numbers()
                graph.rotate(x, heads, ids)
                fed[x], fetched[f"{x}/out"] = case.projections[key][layer], self.outputs[key][layer]
        if case.from_file:
            # Fetching these adds copies, so it is done only where there is something to check.
            self.outputs["ids"] = fetched[ids] = torch.zeros(case.tokens, dtype=torch.int64)
            for key in case.tables:
                self.outputs[key] = torch.zeros((*case.tokens, case.half))
                fetched[key] = self.outputs[key].view(-1, case.half)
        if case.device.type == "cuda":
            # ONNX Runtime has a stream of its own, which does not wait for PyTorch's.
            torch.cuda.synchronize()
        self.session = open_session(graph.serialized(fed, fetched), case.device)
        self.binding, self.fed = self.session.io_binding(), fed
        self.bind(self.binding.bind_input, fed)
        self.bind(self.binding.bind_output, fetched)

    @staticmethod
    def bind(binder: Any, tensors: peers.Outputs) -> None:  # noqa: ANN401
        for name, x in tensors.items():
            place = (x.device.type, x.device.index or 0)
            binder(name, *place, ELEMENT_TYPES[x.dtype], list(x.shape), x.data_ptr())

    def __call__(self) -> peers.Outputs:
        # Binding is when ONNX Runtime uploads a host input, so that belongs to every run.
        self.bind(self.binding.bind_input, {"position_ids": self.fed["position_ids"]})
        self.session.run_with_iobinding(self.binding)
        return self.outputs


def build(inputs: peers.Inputs) -> dict[str, peers.Variant]:
    case = Case(inputs)
    return {name: Variant(case, name) for name in VARIANTS}


@kgate.suite(name="onnx-position-ids", peer_of="position-ids", sizes=SIZES, tolerance=0)
def position_ids(device: str, **params: object) -> dict[str, peers.Variant]:
    """position-ids in ONNX Runtime"""
    return build(peers.Inputs(torch.device(device), params))
