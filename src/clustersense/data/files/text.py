"""Bytes to text, with one kind of line end."""

import re

from charset_normalizer import from_bytes

from clustersense.errors import InputError


def decode(raw: bytes) -> str:
    # Tables are not prose: the checks for "mess" and for a language would turn good files down.
    match = from_bytes(
        raw,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        language_threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    text = "\0" if match is None else str(match).lstrip("\ufeff")
    if "\0" in text or re.match(r'(?i)\s*(<(!doctype|html|\?xml|table)|\{\s*"|\[\s*[\[{])', text):
        raise InputError("This is not a table. Save it as CSV in UTF-8, as Parquet or as Excel.")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    ends_well = re.fullmatch(r"\w\n", text[-2:])  # then spare a large file two copies
    return text if ends_well else text.rstrip("\n \x1a") + "\n"
