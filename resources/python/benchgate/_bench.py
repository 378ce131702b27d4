"""The devices of bench.yaml and the operations of their profiles, by name."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from typing import Any, Generic, NoReturn, SupportsFloat, TypeVar

from ._control import call
from ._errors import BenchgateError
from ._operator import ask_number, ask_text, confirm
from ._results import Reading, record

Member = TypeVar("Member")


class Operation:
    """One operation of a device. Each call goes through the gate, and a refusal ends the command."""

    __slots__ = ("keys", "limit", "target", "unit")

    def __init__(self, device: str, described: Mapping[str, Any]) -> None:
        self.target = f"{device}.{described['name']}"
        self.unit: str = described.get("unit") or ""
        #: The words that `set` takes, if it takes words.
        self.keys: tuple[str, ...] = tuple(described.get("keys") or ())
        #: The approved limit, as it was written.
        self.limit: str | None = described.get("limit")

    def set(self, value: SupportsFloat | str) -> None:
        """Takes a number in the operation's unit, text such as "500 mV", or a key. True and False are on and off."""
        if isinstance(value, bool):
            value = "on" if value else "off"
        elif isinstance(value, Reading) and value.unit:
            value = f"{float(value)!r} {value.unit}"
        call("set", target=self.target, value=value if isinstance(value, str) else float(value))

    def do(self) -> None:
        """Carries out an operation that takes no value."""
        call("do", target=self.target)

    def measure(self) -> Reading:
        """Reads a number, in the operation's unit."""
        reply = call("measure", target=self.target)
        if isinstance(reply["value"], str):
            raise BenchgateError("input", f"{self.target} gives text, not a number.", "Use .read() for it.")
        return Reading(reply["value"], reply.get("unit") or "", reply.get("uncertainty"))

    def read(self) -> str:
        """Reads text, such as an identity, or the key that a setting has."""
        return str(call("measure", target=self.target)["value"])

    def __repr__(self) -> str:
        return f"<Operation {self.target}>"


class _Named(Generic[Member]):
    """Has members as attributes, and by `["name"]` for a name that Python does not allow."""

    __slots__ = ()

    def _members(self) -> Mapping[str, Member]:
        raise NotImplementedError

    def _lacks(self, name: str) -> str:
        raise NotImplementedError

    def _unknown(self, name: str) -> str:
        names = list(self._members())
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(names) or 'none'}."
        return f"{self._lacks(name)} {hint}"

    def __getitem__(self, name: str) -> Member:
        if name not in self._members():
            raise KeyError(self._unknown(name))
        return self._members()[name]

    def __getattr__(self, name: str) -> Member:
        # pytest, copy and debuggers look for such names, and must not open a connection by that.
        if name.startswith("_"):
            raise AttributeError(name)
        for spelling in (name, name.replace("_", "-")):
            if spelling in self._members():
                return self._members()[spelling]
        raise AttributeError(self._unknown(name))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"Assigning to {name} sends nothing. Write it like bench.psu.voltage.set(3.3).")

    def __iter__(self) -> Iterator[str]:
        return iter(self._members())


class Device(_Named[Operation]):
    """A device, with its operations as attributes."""

    __slots__ = ("_name", "_operations")
    _name: str
    _operations: Mapping[str, Operation]

    def __init__(self, described: Mapping[str, Any]) -> None:
        name = described["name"]
        object.__setattr__(self, "_name", name)
        object.__setattr__(
            self, "_operations", {each["name"]: Operation(name, each) for each in described["operations"]}
        )

    def _members(self) -> Mapping[str, Operation]:
        return self._operations

    def _lacks(self, name: str) -> str:
        return f"{self._name} has no operation {name}."

    def __repr__(self) -> str:
        return f"<Device {self._name}>"


class Bench(_Named[Device]):
    """The devices that this command was given, as attributes. It connects when it is first used."""

    __slots__ = ("_devices",)
    _devices: dict[str, Device]

    record = staticmethod(record)
    confirm = staticmethod(confirm)
    ask_number = staticmethod(ask_number)
    ask_text = staticmethod(ask_text)

    def __init__(self) -> None:
        object.__setattr__(self, "_devices", {})

    def _members(self) -> Mapping[str, Device]:
        if not self._devices:
            self._devices.update({each["name"]: Device(each) for each in call("devices")})
        return self._devices

    def _lacks(self, name: str) -> str:
        return f"This command has no device {name}."

    def __getattr__(self, name: str) -> Device:
        # pytest asks this of each object in a test module, `from benchgate import bench` included.
        if name.startswith("pytest"):
            raise AttributeError(name)
        return super().__getattr__(name)

    def __repr__(self) -> str:
        return "<Bench>"
