"""Local pages and services. They need the `web` extra."""

from importlib.util import find_spec

from kgstem.errors import KgstemError

if not all(find_spec(package) for package in ("fastapi", "uvicorn", "python_multipart")):
    raise KgstemError("Pages and services need the web extra. Install it with: pip install 'kgstem[web]'")
