"""Compiles functions that have ranges, with the real PyTorch on the CPU."""

import torch
from installed import same

import kprof

MADE_BEFORE = kprof.range("made before")


def graphs_of(functions, fullgraph=True):
    """The operations of each graph that torch.compile makes of these functions of one tensor."""
    graphs = []

    def backend(module, _inputs):
        graphs.append([node.target for node in module.graph.nodes if node.op == "call_method"])
        return module.forward

    torch.compiler.reset()
    for function in functions:
        compiled = torch.compile(function, backend=backend, fullgraph=fullgraph)
        for _ in range(2):  # The second call must not compile again.
            with kprof.range("call"):
                compiled(torch.ones(4))
    return graphs


def with_a_block(x):
    x = x.sin()
    with kprof.range("block", n=x.shape[0]):
        x = x.cos()
    return x.tan()


def with_an_object_entered_by_hand(x):
    MADE_BEFORE.__enter__()
    x = x.sin().cos()
    MADE_BEFORE.__exit__(None, None, None)
    return x.tan()


@kprof.range("decorated")
def cosine(x):
    return x.cos()


def with_a_decorated_function(x):
    return cosine(x.sin()).tan()


def with_a_decorator_inside(x):
    @kprof.range("decorated inside")
    def inner(y):
        return y.cos()

    return inner(x.sin()).tan()


def with_a_break_in_a_block(x):
    with kprof.range("block"):
        x = x.sin()
        torch._dynamo.graph_break()
        x = x.cos()
    return x.tan()


@kprof.range("decorated")
def with_a_break_in_a_decorated_function(x):
    x = x.sin()
    torch._dynamo.graph_break()
    return x.cos().tan()


def with_an_object(x):
    x = x.sin()
    with MADE_BEFORE:
        x = x.cos()
    return x.tan()


with kprof.Session() as session:
    for function in (
        with_a_block,
        with_an_object_entered_by_hand,
        with_a_decorated_function,
        with_a_decorator_inside,
    ):
        same(graphs_of([function]), [["sin", "cos", "tan"]])
    for function in with_a_break_in_a_block, with_a_break_in_a_decorated_function:
        same(graphs_of([function], fullgraph=False), [["sin"], ["cos", "tan"]])
    # More functions than torch.compile would compile if they shared one code object.
    many = [kprof.range("many")(eval(f"lambda x: x.add({i})")) for i in range(20)]
    same(graphs_of(many), [["add"]] * 20)
    same([record.full_name for record in session.take_report()], ["call"] * 52)

    # PyTorch 2.13 cannot trace `with` on an object from outside. If a range is measured there, it must end.
    graphs_of([with_an_object], fullgraph=False)
    same([record.full_name for record in session.take_report() if record.name == "call"], ["call"] * 2)
same(len(session.report()), 0)
