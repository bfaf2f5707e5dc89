"""Readers assume their format's shape. When one fails it runs again here, watched, to learn the place."""

from collections.abc import Callable, Iterator
from typing import Any

from dispatcher.errors import Invalid
from dispatcher.transcripts.raw import quoted

FAULTS = (Invalid, LookupError, TypeError, AttributeError, ValueError, ArithmeticError)


def explain(read: Callable[[Any], object], document: dict[str, Any], root: str) -> str:
    """The path of the last value that a failing reader looked at, and what is wrong there."""
    last: list[Any] = [root, document]

    def watched(value: Any, path: str) -> Any:
        last[:] = path, value

        if isinstance(value, dict):
            return WatchedObject(value, path)
        return WatchedList(value, path) if isinstance(value, list) else value

    class WatchedObject(dict[str, Any]):
        def __init__(self, value: dict[str, Any], path: str) -> None:
            super().__init__(value)
            self.path = path

        def __getitem__(self, key: str) -> Any:
            last[0] = self.path
            return watched(super().__getitem__(key), f"{self.path}.{key}")

        def get(self, key: str, default: Any = None) -> Any:
            return self[key] if key in self else default  # noqa: SIM401

    class WatchedList(list[Any]):
        def __init__(self, value: list[Any], path: str) -> None:
            super().__init__(value)
            self.path = path

        def __getitem__(self, index: Any) -> Any:
            return watched(super().__getitem__(index), f"{self.path}[{index}]")

        def __iter__(self) -> Iterator[Any]:
            return (self[index] for index in range(len(self)))

    cause = "it cannot be read"
    try:
        read(watched(document, root))
    except KeyError as error:
        cause = f"{quoted(error.args[0])} is missing"
    except Invalid as error:
        cause = str(error)
    except FAULTS:
        cause = f"{'null' if last[1] is None else quoted(last[1])} does not belong there"
    return f"at {last[0].lstrip('.') or 'the top'}: {cause}"
