"""An RCON client that keeps to what vanilla's server tolerates, which the common libraries do not."""

import itertools
import socket
import struct

from mineyard.errors import InputError, PlatformError
from mineyard.rules.constants import MAX_COMMAND_LENGTH, RCON_PIECE_LENGTH

_LOGIN, _COMMAND, _UNKNOWN = 3, 2, 200
_TIMEOUT_SECONDS = 120


class Rcon:
    """A logged-in RCON connection, which runs one command at a time. Raises `PlatformError`."""

    def __init__(self, host: str, port: int, password: str) -> None:
        self._address = f"{host}:{port}"
        self._ids = itertools.count(1)
        try:
            self._socket = socket.create_connection((host, port), timeout=10)
        except OSError as error:
            raise PlatformError(
                f"No RCON server answers at {self._address} ({error}). "
                "Check enable-rcon and rcon.port in server.properties."
            ) from error
        self._socket.settimeout(_TIMEOUT_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._socket.makefile("rb")
        try:
            self._send(_LOGIN, password)
            if self._receive()[0] == -1:
                raise InputError(f"The server at {self._address} refused the RCON password.")
        except BaseException:
            self.close()
            raise

    def run(self, command: str) -> str:
        self._send(_COMMAND, command)
        _, body = self._receive()
        if len(body) >= RCON_PIECE_LENGTH:
            # A long reply has no end mark. The answer to a packet of unknown type serves as one.
            marker = self._send(_UNKNOWN, "")
            while (piece := self._receive())[0] != marker:
                body += piece[1]
        return body.decode(errors="replace")

    def close(self) -> None:
        self._replies.close()
        self._socket.close()

    def _send(self, kind: int, text: str) -> int:
        body = text.encode()
        if len(body) > MAX_COMMAND_LENGTH:
            raise InputError(f"RCON takes {MAX_COMMAND_LENGTH} bytes at a time, not {len(body)}.")
        request_id = next(self._ids)
        try:
            # One write, and none before its reply: the server hangs up unless a read is exactly one packet.
            self._socket.sendall(struct.pack("<iii", len(body) + 10, request_id, kind) + body + b"\0\0")
        except OSError as error:
            raise self._lost(error) from error
        return request_id

    def _receive(self) -> tuple[int, bytes]:
        try:
            length, request_id, _ = struct.unpack("<iii", self._replies.read(12))
            if not 10 <= length <= 4 * RCON_PIECE_LENGTH + 10:
                raise OSError("its reply is not RCON")
            body = self._replies.read(length - 8)
        except struct.error:
            raise self._lost("it hung up") from None
        except OSError as error:
            raise self._lost(error) from error
        return request_id, body[:-2]

    def _lost(self, cause: object) -> PlatformError:
        return PlatformError(f"The console at {self._address} failed: {cause}.")
