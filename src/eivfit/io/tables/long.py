"""Long tables, with a row for each node of each tract, made wide."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from eivfit.io.messages import examples
from eivfit.io.tables.codes import measurements
from eivfit.io.tables.identifiers import is_bookkeeping
from eivfit.io.tables.segments import segment_means
from eivfit.io.tables.table import Table


def widen(
    table: Table,
    keys: Sequence[str],
    tract: str,
    node: str,
    segments: int,
    not_missing: Sequence[str] = (),
) -> Table:
    """A row for each value of `keys`. A column that never varies within one stays as it is."""
    table.check_filled(tract)
    table.check_filled(node)
    places = pd.DataFrame({name: table.labels(name) for name in keys})
    places[tract], places[node] = table.categories(tract), table.numbers([node])[:, 0]
    if (repeats := places.duplicated()).any():
        row = int(repeats.argmax())
        raise ValueError(
            f"{table.source}, row {table.rows[row]} repeats {examples(places.iloc[row])}. "
            "If these are rescans, name the column that tells them apart with --scan"
        )
    scan = places.groupby(list(keys)).ngroup().to_numpy()
    first = np.unique(scan, return_index=True)[1]

    def is_fixed(name: str) -> bool:
        codes = pd.factorize(table.labels(name) if name in table.text else table.column(name))[0]
        same = np.array_equal(codes, codes[first][scan])
        return len(first) < len(scan) and int(codes.max()) >= 0 and same

    others = [name for name in table.columns if name not in places]
    fixed = [name for name in others if is_fixed(name)]
    skipped = [
        n for n in others if n not in fixed and (table.is_text(n) or is_bookkeeping(table, n))
    ]
    measures = [name for name in others if name not in fixed + skipped]
    if not measures:
        raise ValueError(f"{table.source} has no numeric column beside {tract} and {node}")
    values = np.hstack([block for _, block in measurements(table, measures, not_missing)])
    wide = segment_means(pd.DataFrame(values, columns=measures), places, segments)
    text = {name: table.labels(name)[first] for name in [*keys, *fixed]}
    notes = (
        [f"{table.source}: {examples(skipped)} measure nothing along a tract."] if skipped else []
    )
    return Table(
        table.source,
        [*fixed, *wide.columns],
        np.column_stack([*(table.column(name)[first] for name in fixed), wide.to_numpy()]),
        table.rows[first],
        text,
        (*table.notes, *notes),
    )
