"""Screenshots, from the XWD file in which Xvfb keeps a 24-bit screen."""

import struct
import zlib
from pathlib import Path

XWD_HEADER = struct.Struct(">25I")
XWD_COLOUR_BYTES = 12


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def rgb_rows(xwd: bytes) -> list[bytearray]:
    """The screen's rows from the top down, with three bytes for each pixel."""
    header = XWD_HEADER.unpack_from(xwd)
    header_bytes, width, height, stride, colours = (header[field] for field in (0, 4, 5, 12, 19))
    first_pixel = header_bytes + colours * XWD_COLOUR_BYTES

    rows = []
    for offset in range(first_pixel, first_pixel + height * stride, stride):
        bgrx = xwd[offset : offset + 4 * width]
        row = bytearray(3 * width)
        row[0::3], row[1::3], row[2::3] = bgrx[2::4], bgrx[1::4], bgrx[0::4]
        rows.append(row)
    return rows


def save_png(xwd: bytes, out: Path) -> None:
    rows = rgb_rows(xwd)
    eight_bit_rgb = struct.pack(">2I5B", len(rows[0]) // 3, len(rows), 8, 2, 0, 0, 0)
    # A PNG row opens with its filter type, and 0 is none.
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = png_chunk(b"IHDR", eight_bit_rgb) + png_chunk(b"IDAT", pixels) + png_chunk(b"IEND", b"")
    out.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
