"""Prints what Covary needs to know about an interpreter. Any Python can run it, however old."""

import sys

# The project's own modules must not be imported here.
sys.path[:] = [entry for entry in sys.path if entry]

import json  # noqa: E402

print(json.dumps({"executable": sys.executable, "version": sys.version_info[:3], "path": sys.path}))
