"""Write a trained network where the package finds it."""

import io

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from goeswith.features.parsing.shipped import FOLDER


def export(network, name, inputs, outputs, free_axes=None):
    """`inputs` are examples by name. Weights are stored in float16, and widened on loading."""
    buffer = io.BytesIO()
    torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        buffer,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes=free_axes,
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(buffer.getvalue())
    for weight in model.graph.initializer:
        values, wide = numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.size > 1000:
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{wide}.half"))
            cast = helper.make_node("Cast", [weight.name], [wide], to=TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    for node in model.graph.node:
        node.doc_string = ""  # it holds the paths of the machine that trained
    FOLDER.mkdir(exist_ok=True)
    onnx.save(model, FOLDER / f"{name}.onnx")
