"""Lines for the file that BENCHGATE_RESULTS names."""

from __future__ import annotations

import json
import math
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import SupportsFloat

from ._errors import variable


class Reading(float):
    """A number that knows its unit and its uncertainty. Arithmetic on it gives a plain float."""

    unit: str
    #: As bench.yaml or the profile states it, such as "0.05 % + 2 mV".
    uncertainty: str | None

    def __new__(cls, value: float, unit: str = "", uncertainty: str | None = None) -> Reading:
        reading = super().__new__(cls, value)
        reading.unit = unit
        reading.uncertainty = uncertainty
        return reading


#: Those of the pytest test that is running.
test_requirements: list[str] = []

_writing = threading.Lock()

if sys.platform == "win32":
    import msvcrt
    import os
    import time

    # Windows appends by a seek and then a write, so two processes can overwrite each other. They take turns by
    # locking a byte far past the end, where the lock keeps no reader out. Closing the file releases it.
    _LOCKED_BYTE = 2**30
    _LOCK_WAIT_S = 10

    def _take_turn(descriptor: int) -> None:
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        deadline = time.monotonic() + _LOCK_WAIT_S
        while True:
            try:
                return msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.001)

else:

    def _take_turn(descriptor: int) -> None:
        """One write to a file that was opened for appending is never split by another."""


def append(path: str, *lines: Mapping[str, object]) -> None:
    given = ({key: value for key, value in line.items() if value is not None or key == "value"} for line in lines)
    text = "".join(json.dumps(line) + "\n" for line in given)
    with _writing, open(path, "ab") as file:
        _take_turn(file.fileno())
        file.write(text.encode())


def requirements_for(named: str | Sequence[str] | None) -> list[str] | None:
    return [named] if isinstance(named, str) else list(named or test_requirements) or None


def _plain(value: SupportsFloat | str | None) -> float | str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, (bytes, bytearray)):
        raise TypeError("A reading cannot be bytes. Decode it, or convert it with float().")
    if isinstance(value, bool) or getattr(getattr(value, "dtype", None), "kind", "") == "b":
        return "true" if value else "false"
    return float(value)


def record(
    name: str,
    value: SupportsFloat | str | None,
    unit: str | None = None,
    *,
    expect: str | None = None,
    warn: str | None = None,
    uncertainty: str | float | None = None,
    requirement: str | Sequence[str] | None = None,
) -> None:
    """Reports a reading. Benchgate judges it against `expect`, a limit such as "3.3 V ± 2 %".

    It does not raise for a reading outside its limit: the step fails, and the program goes on. Without `expect` the
    reading is only recorded. None, NaN and infinity are INCONCLUSIVE. In a test with the `requirement` marker, the
    reading bears on that requirement unless it names its own. A reading from `measure` brings its instrument's
    `uncertainty` along.
    """
    if uncertainty is None and isinstance(value, Reading):
        uncertainty = value.uncertainty
    plain = _plain(value)
    if isinstance(value, Reading) and unit and value.unit and unit != value.unit:
        raise ValueError(f"{name} was measured in {value.unit}, not {unit}. Leave the unit out: limits are converted.")
    line = {
        "name": name,
        # JSON has no NaN.
        "value": None if isinstance(plain, float) and not math.isfinite(plain) else plain,
        "unit": unit or (value.unit if isinstance(value, Reading) else None) or None,
        "expect": expect,
        "warn": warn,
        "uncertainty": uncertainty,
        "requirement": requirements_for(requirement),
    }
    append(variable("BENCHGATE_RESULTS"), line)
