"""A real S3 server: MinIO, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess

import boto3
import pytest

from tests.platform.running import DIRECT, PATIENCE_SECONDS, wait_for


class S3Server:
    def __init__(self, folder):
        self.folder, self.secret = folder, secrets.token_hex(16)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        self.environment = {
            "MINEYARD_S3_URL": "s3://yard/a folder",
            "AWS_ENDPOINT_URL": f"http://{self.address}",
            "AWS_ACCESS_KEY_ID": "mineyard",
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }

    def __enter__(self):
        if not (program := shutil.which("minio")):
            pytest.skip("needs `minio` on PATH, as from conda-forge's minio-server")
        settings = {
            "MINIO_ROOT_USER": "mineyard",
            "MINIO_ROOT_PASSWORD": self.secret,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "HOME": str(self.folder),
            "PATH": os.defpath,
        }
        command = [program, "server", "--quiet", "--address", self.address, self.folder / "data"]
        self.process = subprocess.Popen(command, env=settings)
        try:
            wait_for(self._ready)
            session = boto3.Session("mineyard", self.secret, region_name="us-east-1")
            self.bucket = session.resource("s3", endpoint_url=f"http://{self.address}").Bucket("yard")
            self.bucket.create()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait(PATIENCE_SECONDS)

    def _ready(self):
        assert self.process.poll() is None
        try:
            return DIRECT.open(f"http://{self.address}/minio/health/cluster").status == 200
        except OSError:
            return False
