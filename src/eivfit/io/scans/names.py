"""What a file's path says: its format, its hemisphere, and whose scan it is."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eivfit.arrays import Array
from eivfit.io.messages import examples

_IMAGES = (".nii", ".gii", ".mgh", ".mgz", ".annot")
_SUFFIX = re.compile(
    r"((\.([dp](scalar|label|tseries|conn)|func|shape|label))?\.(nii|gii)|\.mg[hz]|\.annot"
    r"|\.(stats|csv|tsv|txt|npy))(\.gz)?$",
    re.IGNORECASE,
)
_FREESURFER_FOLDERS = ("surf", "stats", "mri", "label")
_ENTITIES = {"subject": "sub", "session": "ses", "run": "run"}
# The values of these BIDS entities are free text, as in task-left or sub-RH01.
_FREE_TEXT = re.compile(r"(?<![a-z0-9])(sub|ses|task|acq|contrast|cond|condition|dir)-[a-z0-9+]+")
_STATED = (r"(?<![a-z0-9])hemi-([lr])(?:h|eft|ight)?(?![a-z0-9])", r"^([lr])h\.")
_HINTED = (
    r"(?<![a-z0-9])([lr])h(?![a-z0-9])",
    r"(?:^|\.)([lr])[._]",
    r"(?<![a-z0-9])(l(?=eft(?![a-z]))|r(?=ight(?![a-z])))",
)


def suffix_of(path: Path) -> str:
    """The last suffix before any .gz, in lower case."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_image(path: Path) -> bool:
    return suffix_of(path) in _IMAGES or is_morphometry(path)


def is_morphometry(path: Path) -> bool:
    """Whether this is a file like lh.thickness, which is known only by its first bytes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(3) == b"\xff\xff\xff"


def stated_side(path: Path) -> str:
    """L or R where the name follows BIDS (hemi-L) or FreeSurfer (lh.*), else nothing."""
    return _side(path.name.lower(), _STATED)


def hinted_side(path: Path) -> str:
    """L or R where the name is like atlas-lh.*, *.L.* or *_left.*, else nothing."""
    return _side(_FREE_TEXT.sub("", path.name.lower()), _HINTED)


def side_in_format_1(path: Path) -> str:
    """The hemisphere after which a model of format 1 named its columns, rightly or not."""
    pattern = r"(?<![a-z0-9])(?:([lr])h|(l)eft|(r)ight)(?![a-z])|(?:hemi-|\.)([lr])[._]"
    match = re.search(pattern, path.name.lower()) if suffix_of(path) == ".gii" else None
    return "".join(match.groups("")).upper() if match else ""


def entity(path: Path, key: str) -> str:
    """The last BIDS entity with this key in a path, such as ses-1; or nothing."""
    found = re.findall(rf"(?<![A-Za-z]){key}-[A-Za-z0-9+]+", str(path))
    return found[-1] if found else ""


def describe(files: Sequence[Path]) -> str:
    return str(files[0]) + (f" (and {len(files) - 1:,} more)" if len(files) > 1 else "")


def in_counting_order(files: Sequence[Path]) -> list[Path]:
    """Files that a wildcard sorted as text (1, 10, 2) in counting order; others as given."""
    names = [str(path) for path in files]
    # Shells sort by character, or in many locales by letters and digits alone.
    letters = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    if names != sorted(names) and letters != sorted(letters):
        return list(files)
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(30), str(path)))


def identify(files: Sequence[Path], may_repeat: bool) -> dict[str, Array]:
    """The columns subject and, where every path has one, session and run."""
    columns = {"subject": _subjects(files, may_repeat)}
    for name in ("session", "run"):
        if all(found := [entity(path, _ENTITIES[name]) for path in files]):
            columns[name] = found
    scans = list(zip(*columns.values(), strict=True))
    scan, times = Counter(scans).most_common(1)[0]
    if times > 1 and not may_repeat:
        same = [path for path, other in zip(files, scans, strict=True) if other == scan]
        raise ValueError(
            f"{examples(same)} are all of {' '.join(scan)}. If they are different measures or "
            "atlases, give only one kind. If they are hemispheres, put hemi-L and hemi-R in their "
            "names. Only if they are rescans of the same thing, add --repeated-rows"
        )
    return {name: np.array(cells, dtype=object) for name, cells in columns.items()}


def _side(name: str, patterns: Sequence[str]) -> str:
    for pattern in patterns:
        if sides := set(re.findall(pattern, name)):
            return sides.pop().upper() if len(sides) == 1 else ""
    return ""


def _subjects(files: Sequence[Path], may_repeat: bool) -> list[str]:
    """BIDS subjects, FreeSurfer's subject folders, or else a part of the paths that differs."""
    bids = [entity(path, "sub") for path in files]
    # A folder above the study, such as sub-cortical/, gives every path the same entity.
    nearby = any(bids[0] in part for part in files[0].parts[-3:])
    if all(bids) and (len(set(bids)) > 1 or nearby):
        return bids
    folders = [path.absolute().parent for path in files]
    if all(folder.name in _FREESURFER_FOLDERS for folder in folders):
        subjects = [folder.parent.name for folder in folders]
        if len(set(subjects)) == len(files):
            return subjects
    parts = [Path(_SUFFIX.sub("", str(path))).parts for path in files]
    differing = [level for level in zip(*parts, strict=False) if len(set(level)) > 1]
    distinct = [] if may_repeat else [level for level in differing if len(set(level)) == len(files)]
    return list([*distinct, *differing, [path[-1] for path in parts]][0])
