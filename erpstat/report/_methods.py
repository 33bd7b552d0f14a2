"""A methods paragraph, written from results' settings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..inference.detect import PROCEDURES, Detection
from ..inference.onset import Onset
from ..results import guarantees
from ..results.result import Result
from ._literature import with_years, works_cited

METHODS = {
    "afa": "adaptive factor adjustment (after Sheu et al., 2016)",
    "cluster_depth": "the cluster depth test (Frossard and Renaud, 2022)",
    "cluster_mass": "the cluster mass test (Maris and Oostenveld, 2007)",
    "decoder_inference": "an ensemble of clustered desparsified lassos (Zhang and Zhang, 2014; "
    "Chevalier et al., 2021), which asks which points help prediction given the others, and not "
    "where the conditions differ",
    "guthrie_buchwald": "the run-length criterion of Guthrie and Buchwald (1991)",
    "leapp": "latent effect adjustment after primary projection (Sun et al., 2012)",
    "max_statistic": "the maximum statistic (Blair and Karniski, 1993)",
    "onset": "estimating the onset of the effect",
    **dict.fromkeys(PROCEDURES, "a detection test"),
    "smooth_effect": "B-spline regression",
    "pointwise": "mass univariate analysis",
    "sva": "surrogate variable analysis (Leek and Storey, 2008)",
    "tfce": "threshold-free cluster enhancement (Smith and Nichols, 2009)",
    "window_test": "analysis of mean amplitudes in time windows",
}
ERROR_RATES = {
    guarantees.FDR: "the false discovery rate",
    guarantees.POINTWISE_FWER: "the familywise error rate over points",
    guarantees.CLUSTER_FWER: "the familywise error rate over clusters, which supports no claim "
    "about onsets, ends or single channels,",
    guarantees.WINDOW_FWER: "the familywise error rate over windows",
    guarantees.DELTA_FWER: "the chance of marking any point further than delta from a true weight",
}
SCHEMES = {
    "flip": "sign flips of the {unit}s' residuals under the reduced model (Winkler et al., 2014)",
    "permutation": "permutations of the {unit}s' residuals under the reduced model (Winkler et "
    "al., 2014)",
    "trials": "permutations of the trials within each subject",
}
EXCLUSION = re.compile("left out|Interpolated")
SIDES = {0: "two-sided", 1: "one-sided (positive)", -1: "one-sided (negative)"}


def as_list(results: Any, unmarked: bool = False) -> list[Any]:
    """One result, a sequence of them or a mapping to them, as a list.

    `unmarked` admits those of `detect` and `onset`, which have a procedure and no intervals.
    """
    items = results.values() if isinstance(results, Mapping) else results
    found = list(items) if isinstance(results, Mapping | list | tuple) else [results]
    known = (Result, Detection, Onset) if unmarked else (Result,)
    if not found or not all(isinstance(each, known) or is_decoding(each) for each in found):
        raise TypeError(
            "results must be a Result or what decode returns, or a list or mapping of those; "
            f"got {', '.join(type(each).__name__ for each in found) or 'nothing'}."
        )
    return found


def is_decoding(result: Any) -> bool:
    """Whether `decode` made it. Its class is not imported, since scikit-learn loads slowly."""
    return "target" in getattr(result, "settings", {})


def methods_paragraph(results: Any) -> str:
    """Describe how the results were obtained, for the methods section of a paper.

    Parameters
    ----------
    results
        A result, or a list or mapping of them. Saved results serve as well as new ones.
    """
    found = as_list(results, unmarked=True)
    versions = _in_words(list(dict.fromkeys(each.settings["version"] for each in found)))
    sentences = [f"We used erpstat {versions}, which builds on MNE-Python (Gramfort et al., 2013)."]
    by_design: dict[str, list[Any]] = {}
    for result in found:
        if is_decoding(result):
            sentences += _decoding(result)
        else:
            by_design.setdefault(" ".join(_design(result)), []).append(result)
    for design, own in by_design.items():
        sentences += [design, *_tests(own)]
    return " ".join(sentences)


def references(results: Any) -> list[str]:
    """The works that `methods_paragraph(results)` cites, in alphabetical order.

    Parameters
    ----------
    results
        As in `methods_paragraph`.
    """
    return works_cited(methods_paragraph(results))


def _in_words(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _extent(settings: Mapping[str, Any]) -> str:
    picks, regions = settings["picks"], settings.get("regions")
    if not regions:
        where = _in_words(picks) if len(picks) <= 6 else f"{len(picks)} channels"
    else:
        means = [f"{name} ({', '.join(channels)})" for name, channels in regions.items()]
        where = f"the regional means {_in_words(means)}"
    return f"at {where} from {settings['tmin'] * 1e3:.0f} to {settings['tmax'] * 1e3:.0f} ms"


def _design(result: Result) -> Iterator[str]:
    design = result.settings["design"]
    units = f"{result.settings['n_units']} {'subjects' if design['subject'] else 'observations'}"
    signal = "amplitudes" if getattr(result, "freqs", None) is None else "time-frequency power"
    model = "mean" if design["formula"].strip() == "1" else f"model “{design['formula']}”"
    yield f"The {model} was fitted to the {signal} of {units} {_extent(design)}."
    yield from filter(None, [result.settings["variables"]])
    yield from (note for note in result.settings["design_notes"] if EXCLUSION.search(note))
    if not design["subject"]:
        yield "The observations were treated as independent."
    if result.settings["method"] == "decoder_inference":
        return
    if design["subject"]:
        yield (
            "Each subject was first reduced to the coefficients of the within-subject design, so "
            "that subjects, not trials, were the units of inference."
        )
    if re.search(r"[+*]", design["formula"]):
        yield "Sums of squares were of Type III."


def _tests(results: list[Result]) -> Iterator[str]:
    """Terms that were tested alike share their sentences, and no sentence is said twice."""
    by_method: dict[str, list[Any]] = {}
    for result in results:
        by_method.setdefault(result.settings["method"], []).append(result)
    for method, own in by_method.items():
        terms = list(dict.fromkeys(map(_term, own)))
        yield f"We tested {_in_words(terms)} by {METHODS.get(method, method)}."
        for describe in (_procedure, _null, _level):
            users: dict[str, list[str]] = {}
            for result in own:
                users.setdefault(describe(result), []).append(_term(result))
            for sentence, names in users.items():
                scope = "" if len(users) == 1 or len(terms) == 1 else f"For {_in_words(names)}: "
                yield from [scope + sentence] * bool(sentence)
        if len(terms) > 1 and not own[0].settings.get("across_terms"):
            yield "Each term was a family of its own, with no correction across terms."


def _term(result: Result) -> str:
    term = result.settings["term"]
    simple = isinstance(result, Result) and result.df[0] == 1
    contrast = f" ({result.effect.direction})" if simple and ":" not in term else ""
    return "the mean against zero" if term == "1" else f"“{term}”{contrast}"


def _procedure(result: Result) -> str:
    step_down = "step-down maximum statistic"
    procedure = result.settings["procedure"]
    return with_years(procedure).replace(step_down, f"{step_down} (Westfall and Young, 1993)")


def _null(result: Result) -> str:
    settings = result.settings
    if not settings["n_arrangements"]:
        return ""
    unit = "subject" if settings["design"]["subject"] else "observation"
    source = SCHEMES[settings["resampling"]].format(unit=unit)
    if settings.get("null") == "ar1":
        source = "simulated autoregressive processes"
    count = f"{settings['n_arrangements']:,}"
    if settings["exact"]:
        return f"The null distribution came from all {count} distinct {source}."
    return f"The null distribution came from {count} {source}, with the seed {settings['rng']}."


def _level(result: Result | Detection | Onset) -> str:
    settings = result.settings
    level = f"{settings['alpha']:g}"
    if not isinstance(result, Result):
        return f"The level was {level}."
    sides = f"Tests were {SIDES[settings['tail']]}, and " if result.df[0] == 1 else ""
    guarantee, _, details = result.guarantee.partition(" (")
    if guarantee in ERROR_RATES:
        rate = f"{ERROR_RATES[guarantee]}{details and f' ({details}'} was controlled at {level}."
    else:
        rate = f"points were marked at the level {level}, with no established error rate."
    return sides + rate if sides else rate[0].upper() + rate[1:]


def _decoding(result: Any) -> Iterator[str]:
    settings = result.settings
    source = " (Perthame et al., 2016)" if settings["classifier"].startswith("FADA") else ""
    yield (
        f"We decoded “{settings['target']}” from {sum(result.counts.values())} trials "
        f"{_extent(settings)} with the classifier {settings['classifier']}{source}."
    )
    yield (
        f"The score ({result.score_name}) was averaged over {settings['n_folds']} folds of "
        f"{settings['held_out']}, and every step was fitted to the training folds alone."
    )
    if len(result.null_scores):
        yield (
            f"It was compared with the scores of {len(result.null_scores):,} permutations of the "
            f"labels {settings['exchanged']}, with the seed {settings['rng']} and a sequential "
            "stopping rule (Besag and Clifford, 1991)."
        )
