"""An xz file whose bytes are stored as they are, which the xz program has no option for."""

import struct
import zlib
from typing import IO

NO_CHECK = b"\0\0"
# Its size in words less one, no flags, and one filter: LZMA2 with a 1 MiB dictionary.
BLOCK_HEADER = b"\x02\0\x21\x01\x10\0\0\0"


def crc32(data: bytes) -> bytes:
    return struct.pack("<I", zlib.crc32(data))


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def write_stored_xz(source: IO[bytes], out: IO[bytes]) -> None:
    out.write(b"\xfd7zXZ\0" + NO_CHECK + crc32(NO_CHECK))
    block_size, size = out.write(BLOCK_HEADER + crc32(BLOCK_HEADER)), 0
    while chunk := source.read(1 << 16):
        # The first chunk resets the dictionary.
        block_size += out.write(struct.pack(">BH", 2 if size else 1, len(chunk) - 1) + chunk)
        size += len(chunk)
    block_size += out.write(b"\0")
    index = b"\0\x01" + varint(block_size) + varint(size)
    index += bytes(-len(index) % 4)
    footer = struct.pack("<I", len(index) // 4) + NO_CHECK
    out.write(bytes(-block_size % 4) + index + crc32(index) + crc32(footer) + footer + b"YZ")
