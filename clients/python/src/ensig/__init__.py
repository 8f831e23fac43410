"""A client for ensig's service. `Client.local()` starts a private one."""

from .client import Client
from .connection import Error
from .files import offered, server_path
from .study import Results, Study

__all__ = ["Client", "Error", "Results", "Study", "offered", "server_path"]
