"""The report's sections on scenarios: the hardest, the doubtful, and those that have no key."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from cuewise.analysis.findings import Findings
from cuewise.analysis.labels import labels
from cuewise.analysis.scenarios import has_pretest, is_adaptive
from cuewise.analysis.study import Study
from cuewise.errors import counted, listed
from cuewise.report.blocks import Block, Folded, Section, Table
from cuewise.report.wording import NOTHING, Row, number, percent, with_condition

MOST_LISTED, MOST_DOUBTFUL, MOST_WITHOUT_KEY, MOST_OPTIONS, MOST_CUES = 8, 20, 40, 8, 6
FEWEST_TRIALS = 4
FEWEST_FOR_DISCRIMINATION = 20


def section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """List the scenarios to go over with the class, and those whose key to check."""
    scenarios = findings.tables.get("scenarios")
    if scenarios is None or study.has_chances or labels(study).contradictory:
        return None
    to_go_over = findings.details.get("scenarios_to_go_over", scenarios)
    common = to_go_over.filter(pl.col("trials") >= FEWEST_TRIALS)
    if common.height < 2:
        return None
    floor = study.standard.floor
    hard = common.filter(pl.col("accuracy") < floor)
    which = counted(common.height, "scenario")
    if "condition" in common.columns:
        which += ", counting each once in each condition"
    if common.height < to_go_over.height:
        which += f" shown at least {FEWEST_TRIALS} times"
    sentence = f"Of {which}, {hard.height or 'none'} had under {percent(floor)} right."
    sentence += _what_counts(study)
    doubtful = scenarios.filter("doubtful_key").sort("stronger_share", descending=True)
    headline = ""
    if doubtful.height:
        headline = (
            f"The stronger half of the class disputes the key of "
            f"{counted(doubtful.height, 'scenario')}: {listed(doubtful['scenario'])}."
        )
    blocks: list[Block] = [f"{sentence} {headline}"]
    if hard.height:
        blocks.append(_hardest(study, hard))
    if doubtful.height:
        blocks.append(_doubtful(study, doubtful))
    # A scenario that nearly everyone gets right cannot tell people apart, and is not at fault.
    telling = hard.filter(pl.col("participants") >= FEWEST_FOR_DISCRIMINATION)
    if (telling := telling.drop_nulls("discrimination")).height > MOST_LISTED:
        table = _least_discriminating(study, telling)
        blocks.append(Folded("The scenarios that tell least about a person", [table]))
    return Section("Which scenarios need another look?", blocks, headline, tables=["scenarios"])


def _what_counts(study: Study) -> str:
    words = ""
    if has_pretest(study):
        words += " That leaves out the trials from before a person's first feedback."
    if is_adaptive(study):
        words += " Practice brought misses back, so only a person's first try at each counts."
    return words


def described(study: Study, table: pl.DataFrame) -> list[str]:
    """Name each row's scenario, with its condition and its cues' levels if they add anything."""
    cues = study.log.cues if len(study.log.cues) <= MOST_CUES else ()
    levels = {}
    if cues:
        wanted = pl.col("scenario").is_in(table["scenario"].implode())
        seen = (
            study.trials.select("scenario", *cues).filter(wanted).unique("scenario", keep="first")
        )
        levels = {name: dict(zip(cues, rest, strict=True)) for name, *rest in seen.iter_rows()}
    names = []
    for row in table.iter_rows(named=True):
        name, own = row["scenario"], levels.get(row["scenario"], {})
        words = ", ".join(f"{cue} {level}" for cue, level in own.items() if level is not None)
        named_by_levels = len(own) > 1 and all(str(level) in name for level in own.values())
        if words and list(own.values()) != [name]:
            name = words if named_by_levels else f"{name}: {words}"
        names.append(with_condition(name, row))
    return names


def _listing(
    study: Study,
    title: str,
    scenarios: pl.DataFrame,
    last_columns: Mapping[str, Callable[[Row], str]],
    how_to_read: str,
) -> Table:
    columns: dict[str, Callable[[Row], str]] = {}
    if scenarios["answer"].count():
        columns["Answer"] = lambda row: row["answer"] or NOTHING
    columns["Trials"] = lambda row: f"{row['trials']:,}"
    columns["Right"] = lambda row: percent(row["accuracy"])
    columns |= last_columns
    rows = [
        [name, *(word(row) for word in columns.values())]
        for name, row in zip(described(study, scenarios), scenarios.to_dicts(), strict=True)
    ]
    return Table(title, ["Scenario", *columns], rows, how_to_read)


def _chosen(option: str, share: str) -> Callable[[Row], str]:
    return lambda row: NOTHING if row[option] is None else f"{row[option]} ({percent(row[share])})"


def _hardest(study: Study, hard: pl.DataFrame) -> Table:
    # Adding two right and two wrong trials keeps a seldom shown scenario from leading by bad luck.
    shrunk_accuracy = (pl.col("accuracy") * pl.col("trials") + 2) / (pl.col("trials") + 4)
    hardest = hard.sort(shrunk_accuracy, maintain_order=True).head(MOST_LISTED)
    columns = {}
    if hardest["answer"].count() and hardest["usual_error"].count():
        columns["Usual error"] = _chosen("usual_error", "usual_error_share")
    how = "These are the hardest. One that was seldom shown ranks a little lower."
    return _listing(study, "To go over with the class", hardest, columns, how)


def _doubtful(study: Study, doubtful: pl.DataFrame) -> Table:
    how = (
        "The stronger half of the class clearly prefers another option to the key. The key may be "
        "wrong, or the scenario may be a trap that is worth teaching. All trials count here."
    )
    if doubtful.height > MOST_DOUBTFUL:
        how += f" These are the clearest {MOST_DOUBTFUL} of {doubtful.height:,}."
    columns = {"The stronger half chose": _chosen("stronger_choice", "stronger_share")}
    return _listing(study, "Keys to check", doubtful.head(MOST_DOUBTFUL), columns, how)


def _least_discriminating(study: Study, scenarios: pl.DataFrame) -> Table:
    how = (
        "Discrimination is the correlation between people's results on a scenario and on all the "
        "others. Near 0 or below, stronger people did no better on it than weaker ones. Scenarios "
        "that the class found easy are left out."
    )
    least = scenarios.sort("discrimination", maintain_order=True).head(MOST_LISTED)
    columns = {"Discrimination": lambda row: number(row["discrimination"])}
    return _listing(study, "Least discriminating", least, columns, how)


def keyless_section(study: Study, findings: Findings, shown: Sequence[int]) -> Section | None:
    """Show what people chose where no response is right or wrong."""
    shares = findings.tables.get("response_shares")
    if shares is None:
        return None
    keys = shares.columns[: shares.columns.index("response")]
    totals = shares.group_by("response").agg(pl.sum("trials"))
    options = sorted(
        totals.sort(-pl.col("trials").cast(int), "response")["response"][:MOST_OPTIONS]
    )
    scenarios = shares.group_by(keys, maintain_order=True).agg(
        "response", "share", pl.sum("trials")
    )
    first = scenarios.head(MOST_WITHOUT_KEY)
    several_phases = shares["phase"].n_unique() > 1
    rows = []
    for name, row in zip(described(study, first), first.to_dicts(), strict=True):
        chosen = dict(zip(row["response"], row["share"], strict=True))
        name += f", in {row['phase']}" if several_phases else ""
        rows.append([name, f"{row['trials']:,}", *(percent(chosen.get(it, 0)) for it in options)])
    how = "The share of each response, among the trials that were answered."
    if scenarios.height > first.height:
        how += f" These are the first {first.height} of {scenarios.height:,} rows."
    sentence = (
        f"No key says what was right on {counted(int(shares['trials'].sum()), 'answered trial')}, "
        "so they are left out of every accuracy."
    )
    table = Table("Responses by scenario", ["Scenario", "Trials", *options], rows, how)
    title = "What did people choose where there is no key?"
    return Section(title, [sentence, table], sentence, tables=["response_shares"])
