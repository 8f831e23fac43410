"""A server that only this process can call, and that ends with it."""

import secrets
import subprocess
import tempfile
import threading
from collections import deque

from .connection import Error


class LocalServer:
    def __init__(self, program: str, flags: dict[str, object]) -> None:
        self.token = secrets.token_hex(32)
        with tempfile.NamedTemporaryFile("w") as tokens:
            print("local", self.token, file=tokens, flush=True)
            flags = flags | {
                "listen": "127.0.0.1:0",
                "tokens": tokens.name,
                "data-root": "/",
                "grace": 0,
            }
            words = [f"--{name}={value}" for name, value in flags.items() if value is not None]
            # In a session of its own, it outlives a Ctrl-C in a notebook.
            self._process = subprocess.Popen(
                [program, "serve", "--stop-with-input", *words],
                stdin=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
            log = self._process.stderr
            assert log is not None
            said = ""
            while "listening" not in (line := log.readline()):
                if not line:
                    self._process.communicate()
                    raise Error("FAILED_PRECONDITION", said.strip())
                said += line
        self.address = line.split()[-1]
        self._reader = threading.Thread(target=deque, args=(log, 0), daemon=True)
        self._reader.start()

    def stop(self) -> None:
        self._process.terminate()
        self._reader.join()
        with self._process:
            pass
