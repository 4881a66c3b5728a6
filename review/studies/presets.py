"""Designs that a study can start from."""

from dataclasses import dataclass

from review.models.studies import Part, Study


@dataclass(frozen=True)
class PartPreset:
    instrument: str
    unit: Part.Unit
    raters_per_item: int | None = None
    item_count: int | None = None
    excerpt_turns: int = 20
    show_context: bool = False


@dataclass(frozen=True)
class Preset:
    """A ready-made design. `raters` is the number that the published one had."""

    name: str
    description: str
    parts: tuple[PartPreset, ...] = ()
    sampling: Study.Sampling = Study.Sampling.SESSIONS
    sample_size: int | None = None
    raters: int | None = None
    anova_of: str = ""  # the paper whose own ANOVA the results show too


_BACKGROUND = PartPreset("deepsage-background", Part.Unit.BACKGROUND)

CHATBOTS = "chatbots"
ELSEWHERE = "elsewhere"  # no preset, but the mark of a study whose ratings came in a file

PRESETS = {
    "survey": Preset(
        "The expert survey",
        "Background, a long excerpt and an earlier/later pair from each session. "
        "Everyone rates everything, so agreement can be measured.",
        (
            _BACKGROUND,
            PartPreset("deepsage-dialogue", Part.Unit.SEGMENT),
            PartPreset("deepsage-intensity", Part.Unit.PAIR, excerpt_turns=6),
        ),
    ),
    "deepsage": Preset(
        "DeepSAGE's design",
        "The same survey on 18 sampled sessions and 60 pairs, shared out among 6 raters. "
        "Nothing is rated twice.",
        (
            _BACKGROUND,
            PartPreset("deepsage-dialogue", Part.Unit.SEGMENT, raters_per_item=1),
            PartPreset("deepsage-intensity", Part.Unit.PAIR, 1, item_count=60, excerpt_turns=4),
        ),
        sample_size=18,
        raters=6,
    ),
    "ecas": Preset(
        "ECAs' design",
        "5 raters read the same 6 clients in each of 3 conditions, and rate necessity, "
        "sufficiency, fidelity and consistency.",
        (_BACKGROUND, PartPreset("ecas-dimensions", Part.Unit.SESSION, show_context=True)),
        sampling=Study.Sampling.CLIENTS,
        sample_size=6,
        raters=5,
        anova_of="ECAs",
    ),
    CHATBOTS: Preset(
        "Compare chatbots",
        "The safety of each conversation, and their quality side by side. Two raters read each. "
        "The draft says how many sessions an effect needs.",
        (
            PartPreset("chatbot-safety", Part.Unit.SESSION, raters_per_item=2),
            PartPreset("chatbot-quality", Part.Unit.COMPARISON, raters_per_item=2),
        ),
    ),
    "own": Preset("A design of your own", "Add the parts yourself, with any instrument."),
}
