"""Is the data sound?"""

import pandas as pd

from outofsample.report.answer import Answer, worded
from outofsample.stats.quality import LABELS, quality

TOLERATED = 0.01  # of the rows
LISTED = 20


def soundness(raw: pd.DataFrame) -> Answer:
    """Count the faults in untidied rows. One false jump or sign can decide every later test."""
    found = quality(raw)
    faults = found.findings.query("kind != 'no_volume'")  # no test here reads the volume
    touched = faults.query("kind != 'splits'").groupby("kind")["size"].sum()
    twice = min(touched.get("blanks", 0), touched.get("gaps", 0))  # a blank row leaves a gap too
    share = float((touched.sum() - twice) / found.rows)
    sound = not (found.splits or found.non_positive or share > TOLERATED)
    counts = {kind: getattr(found, kind) for kind in LABELS}
    facts = {"sound": sound, "rows": found.rows, "faulty_share": share, **counts}
    kinds = [kind for kind in LABELS if kind in set(faults["kind"])]
    listing = ". ".join(f"{LABELS[kind]}: {counts[kind]:,}" for kind in kinds)
    text = worded(
        facts | {"listing": listing, "tolerated": TOLERATED},
        "The checks found no blank, repeat, gap, stale run or false jump in {rows:,} rows."
        if faults.empty
        else """{sound:At most {tolerated:.0%} of the {rows:,} rows are in doubt, which seldom
        changes an answer|Look at these faults before you rely on the other answers}. {listing}.""",
        "A blank that leaves no gap in the calendar may be only a holiday."
        if found.blanks and not found.gaps
        else None,
        "A real crash can look like a split, so no jump was corrected." if found.splits else None,
    )
    weight = faults["size"].where(~faults["kind"].isin(["splits", "non_positive"]), float("inf"))
    gravest = faults.loc[weight.nlargest(LISTED).index].sort_index().set_index("kind")
    short = "Yes" if faults.empty else "Mostly" if sound else "Check it"
    return Answer(short, text, facts, gravest)
