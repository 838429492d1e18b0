"""An ONNX model in float64, with an input for each column and an output for each answer, under their own names."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from annstudio.core.table import uniquely_named
from annstudio.core.text import tr
from annstudio.files.exports import wording
from annstudio.files.exports.columns import labels_of
from annstudio.files.exports.program import Program
from annstudio.files.exports.vectors import Vector

_OPERATORS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "negative": "Neg",
    "absolute": "Abs",
    "maximum": "Max",
    "minimum": "Min",
    "tanh": "Tanh",
    "exp": "Exp",
    "log": "Log",
    "equal": "Equal",
    "greater": "Greater",
    "greater_equal": "GreaterOrEqual",
    "less": "Less",
    "less_equal": "LessOrEqual",
    "where": "Where",
}
_OPSETS = {"": 17, "ai.onnx.ml": 2}
_IR_VERSION = 8


def content(program: Program, stem: str) -> bytes:
    return _Graph(program).model().SerializeToString()


class _Graph:
    """Every vector is a tensor of rows x size, with one row only where it is the same for all."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._nodes: list[Any] = []
        self._tensors: list[Any] = []
        self._found: dict[Vector, str] = {}
        columns = [*program.columns, *program.answers]
        self._ports = list(uniquely_named((column.name, None) for column in columns))
        # None of the user's names may begin as ours do.
        self._prefix = "_"
        while any(port.startswith(self._prefix) for port in self._ports):
            self._prefix += "_"

    def model(self) -> Any:
        program, count = self._program, len(self._program.columns)
        inputs, given = [], []
        for port, code in zip(self._ports, program.columns, strict=False):
            about = " ".join([wording.about_column(code), wording.about_blanks(code)])
            inputs.append(_port(port, bool(labels_of(code)), about))
            given.append(self._node("Unsqueeze", self._as_numbers(port, labels_of(code)), self._fixed([1])))
        self._found[program.given] = self._node("Concat", *given, axis=1)
        for vector in program.vectors:
            if vector is not program.given:
                self._found[vector] = self._lowered(vector)
        refused = self._node("Greater", self._found[program.faults], self._fixed(0.0))
        outputs = []
        for port, answer in zip(self._ports[count:], program.answers, strict=True):
            value = self._node(
                "Where", refused, self._fixed(0.0 if answer.labels else np.nan), self._found[answer.value]
            )
            if answer.labels:
                labels = self._fixed(np.array(["", *answer.labels], object))
                value = self._node("Gather", labels, self._node("Cast", value, to=TensorProto.INT64))
            self._nodes.append(helper.make_node("Squeeze", [value, self._fixed([1])], [port]))
            outputs.append(_port(port, bool(answer.labels), ""))
        about = tr("A blank is NaN, or empty text. A row with an unknown category gets NaN, or empty text.")
        return helper.make_model(
            helper.make_graph(self._nodes, program.model.network.key, inputs, outputs, self._tensors),
            producer_name="ANN Studio",
            doc_string=f"{wording.title(program)} {about}",
            ir_version=_IR_VERSION,
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
        )

    def _as_numbers(self, port: str, labels: tuple[str, ...]) -> str:
        if not labels:
            return port
        places = self._node(
            "LabelEncoder",
            port,
            domain="ai.onnx.ml",
            keys_strings=[*labels, ""],
            values_int64s=range(1, len(labels) + 2),
            default_int64=0,
        )
        return self._node("Gather", self._fixed(np.append(np.arange(len(labels) + 1.0), np.nan)), places)

    def _lowered(self, vector: Vector) -> str:
        args = [self._found[arg] for arg in vector.args]
        match vector.op:
            case "number" | "constant":
                # A matrix, and a list of places, are stored by what uses them.
                plain = vector.values.ndim == 1 and vector.values.dtype.kind == "f"
                return self._fixed(vector.values[None]) if plain else ""
            case "slice":
                return self._node("Gather", args[0], self._fixed(vector.first + np.arange(vector.size)), axis=1)
            case "pick":
                return self._node("Gather", args[0], self._fixed(vector.args[1].values), axis=1)
            case "join":
                return self._node("Concat", *map(self._for_each_row, vector.args), axis=1)
            case "dot":
                return self._node("MatMul", args[1], self._fixed(vector.args[0].values.T))
            case "distances":
                return self._distances(vector.args[0].values, args[1])
            case "sum":
                return self._sum(args[0])
            case "largest":
                return self._node("ReduceMax", args[0], axes=[1])
            case "winner":
                place = self._node("Cast", self._node("ArgMax", args[0], axis=1), to=TensorProto.DOUBLE)
                return self._node("Add", place, self._fixed(1.0))
            case "isnan":
                return self._node("Not", self._node("Equal", args[0], args[0]))
            case "arcsinh":
                # ONNX Runtime has Asinh for float32 only.
                root = self._node("Sqrt", self._node("Add", self._node("Mul", args[0], args[0]), self._fixed(1.0)))
                size = self._node("Log", self._node("Add", self._node("Abs", args[0]), root))
                return self._node("Mul", self._node("Sign", args[0]), size)
            case "add" | "subtract" | "multiply" | "divide" if vector in self._program.varying:
                args = [self._for_each_row(arg) if arg.size == 1 else self._found[arg] for arg in vector.args]
        return self._node(_OPERATORS[vector.op], *args)

    def _distances(self, centres: Any, rows: str) -> str:
        """‖p‖² − 2 p·c + ‖c‖² from the centres' mean, so that memory does not grow as rows x centres x inputs."""
        origin = centres.mean(axis=0)
        own, rows = centres - origin, self._node("Sub", rows, self._operand(origin))
        products = self._node("MatMul", rows, self._fixed(-2 * own.T))
        partial = self._node("Add", products, self._operand(np.square(own).sum(axis=1)))
        return self._node("Add", partial, self._sum(self._node("Mul", rows, rows)))

    def _operand(self, values: Any) -> str:
        return self._repeated(self._fixed(values)) if values.size == 1 else self._fixed(values)

    def _sum(self, rows: str) -> str:
        return self._node("ReduceSum", rows, self._fixed([1]))

    def _for_each_row(self, part: Vector) -> str:
        return self._found[part] if part in self._program.varying else self._repeated(self._found[part])

    def _repeated(self, constant: str) -> str:
        """Once for each row, which also hides it from ONNX Runtime's optimiser.

        That judges a lone number in single precision, and so would drop a subtraction of 1e-200 as one of zero.
        """
        rows = self._node("Shape", self._found[self._program.given], end=1)
        return self._node("Expand", constant, self._node("Concat", rows, self._fixed([1]), axis=0))

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{self._prefix}{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _fixed(self, values: Any) -> str:
        name, array = f"{self._prefix}constant{len(self._tensors)}", np.asarray(values)
        self._tensors.append(
            numpy_helper.from_array(array.astype(np.int64) if array.dtype.kind == "i" else array, name)
        )
        return name


def _port(name: str, is_text: bool, about: str) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.STRING if is_text else TensorProto.DOUBLE, ["rows"], about)
