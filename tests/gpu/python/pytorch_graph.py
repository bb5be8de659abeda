"""The nodes of a graph that PyTorch captured keep their ranges in each replay."""

import torch

import kprof

x = torch.randn(1 << 20, device="cuda")


def model():
    with torch.cuda.nvtx.range("gate"):
        y = torch.sigmoid(x)
    with kprof.range("square"):
        return y * y


with kprof.Session(mode="timeline", nvtx=True, graph_nodes=True) as session:
    expected = model()  # Loads the kernels, which a capture must not do.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = model()
    for _ in range(2):
        with kprof.range("decode"):
            graph.replay()
report = session.report()
print(report)

for name in ("decode/gate", "decode/square"):
    replays = report.find_all(name)
    assert len(replays) == 2, (name, replays)
    assert all(replay["kernel_time"] > 0 for replay in replays)
assert "graph_paths_unknown" not in [diagnostic.code for diagnostic in report.diagnostics]
torch.testing.assert_close(result, expected)
