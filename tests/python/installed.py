"""Runs a test's body in the Python that has the wheel, which has no pytest."""

import contextlib

WARPS = "sm__warps_launched.sum"


def installed(**options):
    """The body gets a process of its own on the simulator, with the `sim` fixture's options."""

    def decorate(body):
        def test(simulate):
            simulate(
                "-W",
                "error",
                "-c",
                f"from {body.__module__} import {body.__name__} as test; test.body()",
                **options,
            )

        test.body = body
        return test

    return decorate


def same(actual, expected):
    assert actual == expected, f"{actual!r} is not {expected!r}"


@contextlib.contextmanager
def raises(kind, *parts):
    """Gives a list, which then holds the exception."""
    caught = []
    try:
        yield caught
    except kind as error:
        assert all(part in str(error) for part in parts), f"{error} lacks one of {parts}"
        caught.append(error)
    else:
        raise AssertionError(f"no {kind.__name__} was raised")
