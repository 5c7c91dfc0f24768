"""bind_directly.py LIBRARY COPY: writes a copy of an x86-64 library that calls its own functions without an import
slot, as it does if it was linked with -Bsymbolic-functions.
"""

import re
import struct
import sys
from pathlib import Path

image = bytearray(Path(sys.argv[1]).read_bytes())
table, = struct.unpack_from("<Q", image, 0x28)
count, names_index = struct.unpack_from("<HH", image, 0x3c)
headers = [struct.unpack_from("<IIQQQQ", image, table + 64 * i) for i in range(count)]


def text_at(offset: int) -> str:
    return image[offset:image.index(0, offset)].decode()


# The address, offset and size of each.
sections = {text_at(headers[names_index][4] + header[0]): header[3:] for header in headers}
_, start, size = sections[".dynsym"]
symbols = list(struct.iter_unpack("<IBBHQQ", image[start:start + size]))
free = [text_at(sections[".dynstr"][1] + symbol[0]) for symbol in symbols].index("free")

own_functions = {}
for name in (".rela.plt", ".rela.dyn"):
    _, start, size = sections[name]
    for offset in range(start, start + size, 24):
        slot, kind, index = struct.unpack_from("<QII", image, offset)
        _, symbol_type, _, section, address, _ = symbols[index]
        if kind in (6, 7) and symbol_type & 0xf == 2 and section != 0:
            own_functions[slot] = address
            # The slot stays, but names another function; or it holds the address alone.
            struct.pack_into("<IIQ", image, offset + 8, *((kind, free, 0) if kind == 7 else (8, 0, address)))

for name in {".plt", ".plt.got", ".plt.sec"} & sections.keys():
    address, start, size = sections[name]
    for jump in re.finditer(rb"(?s)(?=\xff\x25(....))", bytes(image[start:start + size])):
        here = address + jump.start()
        target = own_functions.get(here + 6 + struct.unpack("<i", jump[1])[0])
        if target is not None:
            struct.pack_into("<Bi", image, start + jump.start(), 0xe9, target - here - 5)
Path(sys.argv[2]).write_bytes(image)
