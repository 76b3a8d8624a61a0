#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""seeds.py BUILD TARGET FOLDER: writes the target's first inputs, the same each time."""

import os
import pathlib
import re
import struct
import subprocess
import sys

TOP = pathlib.Path(__file__).resolve().parents[2]
BUILD, TARGET, FOLDER = pathlib.Path(sys.argv[1]), sys.argv[2], pathlib.Path(sys.argv[3])
SCRATCH = pathlib.Path(os.environ["FUZZ_SCRATCH"])
CUT = b"<cut>"
START_NS, MS = 10**12, 10**6


def output(*command, given=b""):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def written_by(target, given, name):
    (SCRATCH / "seed").write_bytes(given)
    output(BUILD / "fuzzers" / target, SCRATCH / "seed")
    return (SCRATCH / name).read_bytes()


def commands(target):
    """The lines of the target's table, each with the byte that picks it."""
    table = (TOP / f"tests/fuzz/{target}.c").read_text().split("commands[] = {")[1].split("}")[0]
    return [(bytes([i]), line) for i, line in enumerate(re.findall(r'".*?"|\w+', table))]


def attribute(kind, payload):
    return struct.pack("HH", 4 + len(payload), kind) + payload + bytes(-len(payload) % 4)


def sample(step, sources):
    """Every 64-bit word of each source's payload rises with the step."""
    readings = b""
    for source in sources:
        words = [step * (10**6 if i in (1, 2) else 1) for i in range(4 if source == 2 else 24)]
        payload = struct.pack(f">{len(words)}Q", *words)
        readings += struct.pack("QQHHi", START_NS + step * MS, 9000, source, len(payload), 0)
        readings += payload
    return attribute(11, readings)


def sampling(sources, steps):
    return (b"\0" + attribute(3, bytes(4)) + attribute(10, struct.pack("3Q2I", 1, 2, 3, 0, 25)) +
            b"".join(sample(step, sources) for step in range(1, steps + 1)) +
            attribute(12, struct.pack("QII", START_NS + 9 * MS, 1, 0)))


def timing(step):
    flow = (bytes(10) + b"\xff\xff\xc0\0\2\1") * 2 + struct.pack("HH3I", 1, 2, 0, 6, 0)
    tallies = b"".join(struct.pack("BBHIQ", kind, 11, 600, 50, 50 * MS) for kind in range(15))
    report = struct.pack("16s16s2I6Q6I", b"ib0", b"app", 7, 1, MS, 9999, 1, MS, 1, 40 * MS,
                         65520, 65468, 9, 9, 1, 0)
    send = struct.pack("16s3Q2I2H2BH", b"ib0", START_NS, 9000, 40 * MS, 99, 7, 0, 1, 0, 0, 3)
    return (b"\1" + attribute(14, struct.pack("5Q", *[step] * 5)) +
            attribute(15, flow + report + tallies) + attribute(16, flow + send) +
            attribute(17, struct.pack("Q", START_NS + step * 1000 * MS)))


def netlink():
    yield sampling((0, 1, 2), 6)
    yield sampling(range(3, 10), 2)
    yield CUT.join(map(timing, range(3)))
    yield b"\2" + sample(1, (0, 3)) + sample(2, (0, 3))


def recording():
    output(BUILD / "tests/synthesize", "-n", "50", "-p", "2", SCRATCH / "made")
    files = [(SCRATCH / "made").read_bytes(), (TOP / "tests/recordings/version-1.ibs").read_bytes(),
             written_by("netlink", CUT.join(netlink()), "recorded")]
    for blocks in (output("zstd", "-d", given=file) for file in files):
        yield from (b"\0" + pick + blocks for pick, _ in commands("recording"))
    yield b"\1\0" + files[0]
    yield from (b"\2" + pick + bytes(2000) for pick in (b"\0", b"\1"))


def mad():
    attributes = (0x01, 0x10, 0x11, 0x12, 0x15, 0x17, 0x19, 0x1d, 0x1f, 0x51, 0x90)
    for pick, _ in commands("mad"):
        yield pick + b"".join(bytes((kind, 2, 0, 120, 2, 0, 0)) for kind in attributes)
    for kind in attributes:
        # A redirection, then zeros for data, then silence.
        yield bytes((0, kind, 1, 0, 5, 1, 2))
        yield from (bytes((0, kind, 0, fate, 64, 8)) + bytes(8) for fate in (0, 3))


def saved(target, files, others):
    for pick, line in commands(target):
        other = next((text for word, text in others.items() if word in line), b"")
        yield from (pick + file + CUT + (file if "--since" in line else other) for file in files)


def topology():
    snapshot = written_by("mad", b"\0", "saved").splitlines(keepends=True)
    # The first line has this host's name and the time of day.
    snapshot[0] = b'{"type":"header","schema":1,"host":"a","realtime_offset_ns":1}\n'
    ports = (b"SW 2 1 0x2 4x EDR - CA 1 1 0x1 ( 'leaf' - 'node1' )\n"
             b"CA 1 1 0x1 4x EDR - SW 2 1 0x2 ( 'node1' - 'leaf' )\n")
    return saved("topology", (b"".join(snapshot), (TOP / "tests/fabric/mixed.topo").read_bytes(),
                              ports),
                 {"name-map": b'# names\n0x2 "leaf"\n', "-file": b"SymbolErrorCounter=10\n",
                  "-t ": b"symbol_error=3", "-D": b"0,1,3", "path 1": b"5", "<": b"2"})


def dbcsv():
    file = (TOP / "tests/fabric/small.db_csv").read_bytes()
    index = b"START_INDEX_TABLE\nName,Offset\nNODES,1\nEND_INDEX_TABLE\n"
    more = (b"START_PHY_DB16\nNodeGuid,PortNum,Version" +
            b"".join(b",field%d" % i for i in range(19)) +
            b"\n0x0002c90300000110,1,3,3600000,1530000000000000,30000,0,7000000,8000000,"
            b"0,0,0,0,0,0,9,9,1,9,1,11,0\nEND_PHY_DB16\n"
            b"START_CABLE_INFO\nNodeGuid,PortNum,Vendor,PN,SN\n"
            b'0x0002c90300001000,1,"Maker","P-400G","SN77"\nEND_CABLE_INFO\n')
    yield from saved("dbcsv", (file, index + file.replace(b"ERRORS_", b"WARNINGS_") + more),
                     {"<": b"1e-12"})
    yield b"\0" + CUT + b"0x0002c90300000111:1 0x0002c90300001000:1\n0x2 0xff\n"
    settings = (TOP / "scripts/service/ibscope.conf").read_bytes().splitlines(keepends=True)
    yield b"\0" + b"".join(line.lstrip(b"# ") for line in settings if re.match(rb"#\S+ =", line))


regressions = [path.read_bytes() for path in sorted(TOP.glob(f"tests/fuzz/found/{TARGET}-*"))]
for number, seed in enumerate([*globals()[TARGET](), *regressions]):
    (FOLDER / f"{number:03}").write_bytes(seed)
