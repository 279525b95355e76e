"""Arrays in stored files: compressed, and in Base64."""

import zlib
from base64 import b64decode, b64encode
from math import prod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema

MAX_NUMBERS = 40_000_000  # in one array; a few bytes could otherwise unpack to any size


def pack(array: NDArray[np.float64]) -> tuple[tuple[int, ...], str]:
    return array.shape, b64encode(zlib.compress(array.astype("<f8").tobytes(), 1)).decode()


def unpack(packed: Any) -> NDArray[np.float64]:
    if isinstance(packed, np.ndarray):
        return packed
    try:
        shape, text = packed
        count = prod(shape)
        if not 0 <= count <= MAX_NUMBERS:
            raise ValueError(f"an array is limited to {MAX_NUMBERS:,} numbers")
        data = zlib.decompressobj().decompress(b64decode(text), 8 * max(count, 1))
        return np.frombuffer(data, "<f8").reshape(shape)
    except (TypeError, zlib.error) as error:
        raise ValueError(str(error)) from None


def stored_as(read: Any, write: Any) -> GetPydanticSchema:
    """An annotation that tells pydantic how a value is read from plain data, and written as that."""
    writer = core_schema.plain_serializer_function_ser_schema(write)
    return GetPydanticSchema(lambda *_: core_schema.no_info_plain_validator_function(read, serialization=writer))


Packed = Annotated[NDArray[np.float64], stored_as(unpack, pack)]
