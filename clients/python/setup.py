"""Generates the API's modules while the package is built."""

import shutil
import subprocess
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithStubs(build_py):
    def run(self) -> None:
        super().run()
        plugin = shutil.which("grpc_python_plugin")
        if plugin is None:
            raise SystemExit(
                "building needs protoc and grpc_python_plugin (protobuf-compiler-grpc)"
            )
        outputs = [f"--{kind}_out={self.build_lib}" for kind in ("python", "pyi", "grpc")]
        protos = sorted(map(str, Path("proto/ensig/v1").glob("*.proto")))
        subprocess.run(
            ["protoc", "-Iproto", f"--plugin=protoc-gen-grpc={plugin}", *outputs, *protos],
            check=True,
        )
        Path(self.build_lib, "ensig/v1/__init__.py").touch()


setup(cmdclass={"build_py": BuildWithStubs})
