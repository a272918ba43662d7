"""A script for the Python that has iota-sdk, and nothing of this project's. It answers a `worker.Call`."""

import ctypes
import pickle
import signal
import sys
from typing import Any

_PR_SET_PDEATHSIG = 1


class Sdk:
    def connect(self, url: str, token: str | None, workers: int) -> None:
        import iota_sdk

        node = iota_sdk.Node(url, jwt=token)
        self._client = iota_sdk.Client(nodes=[node], local_pow=True, pow_worker_count=workers)

    def post(self, tag: str, data: str) -> tuple[str, int]:
        """The block's id, and how many parents it has."""
        block_id, block = self._client.build_and_post_block(tag=tag, data=data)
        return block_id, len(block.parents)

    def read(self, block_id: str) -> bytes:
        return bytes(self._client.get_block_raw(block_id))


def serve(sdk: Sdk) -> None:
    while length := int.from_bytes(sys.stdin.buffer.read(8), "little"):
        method, *arguments = pickle.loads(sys.stdin.buffer.read(length))
        try:
            reply: Any = getattr(sdk, method)(*arguments)
        except Exception as error:
            reply = RuntimeError(str(error))  # The caller could not load iota-sdk's own.
        content = pickle.dumps(reply)
        sys.stdout.buffer.write(len(content).to_bytes(8, "little") + content)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    # While it mines, it would not notice that the parent has been killed.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    serve(Sdk())
