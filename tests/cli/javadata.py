"""Java's bytes, made and understood without sheaf."""

import struct


def utf(text):
    """writeUTF, for text with no NUL and nothing outside the first plane."""
    data = text.encode()
    return struct.pack(">H", len(data)) + data


def text(data):
    """Text, for fewer than 128 bytes."""
    return bytes([len(data)]) + data


MARKER = bytes(range(16))
CODECS = ["zlib", "gzip", "bzip2", "snappy", "lz4", "zstd"]
SYNC = b"\xff\xff\xff\xff" + MARKER


def header(key="Text", value="Text"):
    classes = (text(b"org.apache.hadoop.io." + name.encode()) for name in (key, value))
    return b"SEQ\x06" + b"".join(classes) + b"\0\0\0\0\0\0" + MARKER


def record(key, value):
    return struct.pack(">ii", len(key) + len(value), len(key)) + key + value


def matches(actual, expected):
    """Whether what sheaf printed is what a fixture's expectation describes."""
    if isinstance(expected, dict) and "bits" in expected:
        if expected["java"] in ("NaN", "Infinity", "-Infinity"):
            return actual == expected["java"]
        form = ">f" if len(expected["bits"]) == 8 else ">d"
        return isinstance(actual, float) and struct.pack(form, actual).hex() == expected["bits"]
    if isinstance(expected, dict):
        return (
            isinstance(actual, dict)
            and actual.keys() == expected.keys()
            and all(matches(actual[name], value) for name, value in expected.items())
        )
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(matches, actual, expected))
    if isinstance(expected, str) and type(actual) is int:
        return str(actual) == expected
    return actual == expected and type(actual) is type(expected)
