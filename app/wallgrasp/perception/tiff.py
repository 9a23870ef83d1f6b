"""What a TIFF says of its first picture, read without following any offset.

Pillow's reader copies each tag's data, and thousands of tags may all point at the same megabyte.
It also keeps the last of a repeated tag, where the decoder keeps the first.
"""

import struct

MAGIC = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
MAX_TAGS = 256

_WHOLE_NUMBERS = {1: "B", 3: "H", 4: "I", 6: "b", 8: "h", 9: "i", 16: "Q", 17: "q"}
_ITEM_BYTES = {1: 1, 2: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 11: 4, 13: 4}
"""By a tag's type. The others take 8."""


def numeric_tags(data: bytes) -> dict[int, int | None]:
    """Each tag's value if it is one whole number, or else None. Raises if the file is unsound."""
    order = "<" if data.startswith(b"II") else ">"
    offset, count, start = ("Q", "Q", 8) if b"+" in data[2:4] else ("I", "H", 4)
    entry = struct.Struct(f"{order}HH{offset}{struct.calcsize(order + offset)}s")
    (at,) = struct.unpack_from(order + offset, data, start)
    (listed,) = struct.unpack_from(order + count, data, at)
    if listed > MAX_TAGS:
        raise ValueError("too many tags")
    at += struct.calcsize(order + count)
    tags: dict[int, int | None] = {}
    claimed_bytes = 0
    for index in range(listed):
        tag, kind, items, value = entry.unpack_from(data, at + index * entry.size)
        claimed_bytes += items * _ITEM_BYTES.get(kind, 8)
        if tag in tags or claimed_bytes > len(data):
            raise ValueError("tags repeat or overlap")
        single = items == 1 and kind in _WHOLE_NUMBERS
        tags[tag] = struct.unpack_from(order + _WHOLE_NUMBERS[kind], value)[0] if single else None
    return tags
