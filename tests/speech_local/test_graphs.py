import numpy as np
import pytest

from sayback.speech.local.graphs import Graph
from sayback.speech.local.sessions import open_session

rng = np.random.default_rng(0)
NORMAL = rng.normal(size=(64, 512))


def product(rows, weight, path):
    graph = Graph({}, heads=1)
    graph.save(path, [graph.product(graph.input("x"), weight.astype(np.float32))])
    return open_session(path).run(None, {"x": rows.astype(np.float32)})[0]


@pytest.mark.parametrize(
    ("rows", "weight"),
    [
        pytest.param(
            NORMAL[:9] * np.logspace(-4, 4, 9)[:, None], NORMAL, id="a loud frame beside a faint one"
        ),
        pytest.param(np.ones((4, 512)), np.ones((64, 512)), id="the largest sums"),
        pytest.param(np.ones((1, 512)), -np.ones((64, 512)), id="one token"),
        pytest.param(np.zeros((2, 512)), NORMAL * (np.arange(64) > 0)[:, None], id="zeros"),
    ],
)
def test_a_product_in_whole_numbers_is_close_in_every_row(rows, weight, tmp_path):
    exact = rows @ weight.T
    error = product(rows, weight, tmp_path / "product.onnx") - exact
    assert (np.linalg.norm(error, axis=1) <= 0.03 * np.linalg.norm(exact, axis=1)).all()
