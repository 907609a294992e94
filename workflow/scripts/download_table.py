"""Fetch or copy a table of the configuration's `downloads`: `download_table.py NAME`."""

import hashlib
import json
import os
import sys
from pathlib import Path
from urllib.request import urlopen

from eivfit.io.output import staged_file
from eivfit.provenance.config import configure

SECONDS = 60


def fetch(name: str, source: str, sha256: str) -> bytes:
    try:
        if source.startswith(("https://", "http://")):
            with urlopen(source, timeout=SECONDS) as response:
                content = response.read()
        else:
            content = Path(source).expanduser().read_bytes()
    except OSError as error:
        sys.exit(
            f"Cannot read {source}: {error}\n"
            f"To use your own copy, add --config 'downloads={{{name}: {{source: PATH}}}}'"
        )
    if (found := hashlib.sha256(content).hexdigest()) != sha256:
        sys.exit(f"{source} is not the table {name}: its SHA-256 is {found}, not {sha256}")
    return content


if __name__ == "__main__":
    name, run = sys.argv[1], configure(json.loads(os.environ["EIVFIT_INVOCATION"]))
    content = fetch(name, **run.downloads[name])
    with staged_file(run.downloaded(name)) as draft:
        draft.write_bytes(content)
