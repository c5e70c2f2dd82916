"""The scores printed in the MAIANet paper (Song et al. 2023, doi 10.1002/cpe.7712)."""

from dataclasses import replace
from typing import NamedTuple

from maianet.metrics.catalogue import PAPER
from maianet.metrics.results import Results
from maianet.reports.table import Row, Table, methods_table


class DataSet(NamedTuple):
    """`sizes` are the numbers of pairs by which a folder is taken to hold the paper's own."""

    name: str
    sizes: tuple[int, ...]


DATA_SETS = {5: DataSet("MSRS", (360, 361)), 6: DataSet("TNO", (21,)), 7: DataSet("RoadScene", ())}

_PRINTED = {
    5: {
        "DeepFuse": (26.5760, 7.3778, 0.4967, 0.923123, 0.5624, 2.5058),
        "DenseFuse": (21.7100, 6.0216, 0.3678, 0.923126, 0.3824, 2.0552),
        "Dualbranch": (21.5734, 5.9915, 0.3491, 0.3622, 0.3622, 2.0329),
        "FusionDN": (52.1984, 13.7831, 0.4292, 0.9003, 0.5773, 4.9097),
        "GAN-FM": (42.5906, 11.6002, 0.5376, 0.9071, 0.6119, 4.0157),
        "GTF": (24.2052, 7.6823, 0.3458, 0.9048, 0.3027, 2.3052),
        "SwinFusion": (38.0957, 11.0911, 0.6545, 0.9306, 0.8479, 3.5709),
        "MAIANet": (42.7669, 12.0459, 0.6585, 0.9288, 0.8709, 4.0418),
    },
    6: {
        "DeepFuse": (34.7373, 8.9177, 0.4967, 0.9047, 0.5042, 3.5129),
        "DenseFuse": (23.3069, 6.0417, 0.3678, 0.9086, 0.3098, 2.3534),
        "Dualbranch": (23.3851, 5.7463, 0.3491, 0.9079, 0.3002, 2.3162),
        "FusionDN": (53.6711, 12.8069, 0.4292, 0.8803, 0.4171, 5.2768),
        "GAN-FM": (44.4676, 12.0983, 0.5376, 0.8860, 0.4353, 4.6080),
        "GTF": (32.5279, 9.2044, 0.3458, 0.9047, 0.3521, 3.3587),
        "SwinFusion": (38.8169, 11.9617, 0.6545, 0.9117, 0.5502, 3.9276),
        "MAIANet": (44.8592, 11.9617, 0.6585, 0.9169, 0.7039, 4.5583),
    },
    7: {
        "DeepFuse": (46.5114, 11.2044, 0.4827, 0.86312, 0.4376, 4.4297),
        "DenseFuse": (35.2111, 8.4654, 0.3802, 0.86318, 0.2879, 3.3600),
        "Dualbranch": (35.3197, 8.3459, 0.3760, 0.8626, 0.2843, 3.3623),
        "FusionDN": (66.4588, 15.5675, 0.4808, 0.8519, 0.4696, 6.2816),
        "GAN-FM": (59.1052, 15.0467, 0.4600, 0.8590, 0.4186, 5.6422),
        "GTF": (35.4243, 9.4159, 0.3480, 0.8710, 0.1849, 3.3632),
        "SwinFusion": (47.7495, 12.0794, 0.4571, 0.8573, 0.3734, 4.4535),
        "MAIANet": (65.6589, 17.7281, 0.5252, 0.8696, 0.6361, 6.4276),
    },
    8: {
        "Baseline": (42.3462, 11.0184, 0.5756, 0.9166, 0.6630, 4.2651),
        "Baseline + ME": (43.8706, 11.5155, 0.5808, 0.9185, 0.7254, 4.4513),
        "Baseline + LCA": (43.1541, 11.2222, 0.5657, 0.9173, 0.6954, 4.3707),
        "Baseline + ME-LCA": (44.8592, 11.9617, 0.6585, 0.9169, 0.7039, 4.5583),
    },
}
_FROM_MSRS = "Misprint, not ranked: a copy of the paper's MSRS value."
_MISPRINTS = {
    (5, "Dualbranch"): {"FMI_pixel": "Misprint, not ranked: a copy of this row's Q_E."},
    **{(6, name): {"Qabf": _FROM_MSRS} for name in _PRINTED[6]},
    (6, "SwinFusion"): {"SF": "Misprint, not ranked: a copy of MAIANet's SF.", "Qabf": _FROM_MSRS},
    (8, "Baseline + ME-LCA"): {"Qabf": _FROM_MSRS},
}
QUOTED_NOTE = (
    "Quoted rows are copied from the MAIANet paper (Song et al. 2023), and were not rerun."
)


def quoted_rows(number: int) -> list[Row]:
    """The rows of the paper's Table 5, 6, 7 or 8, with its misprints flagged."""
    return [
        Row(name, dict(zip(PAPER, scores, strict=True)), True, _MISPRINTS.get((number, name), {}))
        for name, scores in _PRINTED[number].items()
    ]


def paper_table(number: int, results: Results) -> Table:
    """Table 5, 6 or 7: the paper's rows and then ours, ranked only if the pairs are the paper's."""
    data_set, count = DATA_SETS[number], len(results.pairs)
    ours = methods_table(results, f"Table {number}: {data_set.name}, measured on {count} pairs")
    ranked = count in data_set.sizes
    notes = [QUOTED_NOTE, *ours.notes]
    if not ranked:
        notes.append("Nothing is ranked: these are not the pairs that the paper used.")
    return replace(ours, rows=[*quoted_rows(number), *ours.rows], notes=notes, ranked=ranked)
