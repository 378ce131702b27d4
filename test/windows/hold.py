"""Holds files open as another program does, until its input ends: hold.py ACCESS SHARING FILE..."""

import _winapi
import sys

access, sharing = (int(word) for word in sys.argv[1:3])
for name in sys.argv[3:]:
    _winapi.CreateFile(name, access, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
print("held", flush=True)
sys.stdin.read()
