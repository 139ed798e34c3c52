"""The one way that Sayback opens an ONNX model."""

import os
from pathlib import Path
from typing import Any


def open_session(model: Path, *, threads: int = 1) -> Any:
    """An onnxruntime session that sends no telemetry and holds on to neither idle cores nor memory."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is first imported
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
