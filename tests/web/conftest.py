import threading
from contextlib import ExitStack

import pytest
import uvicorn

from kgstem.web.server import LOOPBACK, create_app, listen


@pytest.fixture
def serving():
    """Serve routers on a free port until the test ends, and give the address."""

    def serve(*routers, **options):
        listener = stack.enter_context(listen(LOOPBACK, 0))
        server = uvicorn.Server(uvicorn.Config(create_app(*routers, **options), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://{LOOPBACK}:{listener.getsockname()[1]}"

    with ExitStack() as stack:
        yield serve
