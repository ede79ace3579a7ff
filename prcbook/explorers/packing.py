"""An explorer's data as one string: JSON, deflated, in base 64. js/hosting/unpack.js reads it."""

import json
import zlib
from base64 import b64decode, b64encode
from typing import Any


def pack(data: Any) -> str:
    """Text that is safe in any page or notebook, whatever the user's names hold.

    >>> unpack(pack({"name": "</script>"}))
    {'name': '</script>'}
    """
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return b64encode(zlib.compress(text.encode(), 5)).decode()


def unpack(packed: str) -> Any:
    return json.loads(zlib.decompress(b64decode(packed)))
