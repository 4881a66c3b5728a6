"""What a researcher chooses when training or adding a policy."""

from typing import Any, get_args

from django import forms

from counseling.engine.scoring.models import ScorerName
from counseling.engine.weights import MAX_BYTES, Weights
from counseling.language.hub import ModelError
from counseling.models import Policy
from simulation.clients.profiles import load_cast
from simulation.fields import ResearchForm, SweepField
from simulation.models import Training
from simulation.roster import client_choices
from simulation.training.settings import PRESETS, Settings

AS_PRESET = {"": "As in the preset"}


class TrainingForm(ResearchForm[Training]):
    preset = forms.ChoiceField(
        initial="default",
        widget=forms.RadioSelect,
        choices={
            "default": f"Default: {Settings().steps:,} exchanges, with the progress reward",
            "paper": "Paper: Appendix O’s 200 episodes, reward, goal score and hyperparameters",
        },
    )
    clients = forms.MultipleChoiceField(
        initial=lambda: list(load_cast().profiles), widget=forms.CheckboxSelectMultiple
    )
    reward = forms.ChoiceField(
        required=False,
        choices=AS_PRESET
        | {
            "progress": "progress: pays for a met goal, and charges for each exchange",
            "paper": "paper: pays for relevance and self-disclosure",
        },
    )
    steps = forms.IntegerField(
        required=False,
        min_value=1,
        help_text="Exchanges to train on. Empty is the preset’s length.",
    )
    alpha = SweepField(
        label="Weight α of the paper’s reward",
        help_text="Several, such as 0.3 0.5 0.8, train a policy for each.",
    )
    scorer = forms.ChoiceField(
        label="Goal scorer",
        required=False,
        choices=AS_PRESET | {name: name for name in get_args(ScorerName)},
    )
    seed = forms.IntegerField(required=False, min_value=0)
    other = forms.JSONField(
        label="Other settings",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text='As JSON, such as {"entropy_weight": 0.02, "start_stages": [7, 8]}.',
    )
    advanced = ("alpha", "scorer", "seed", "other")

    class Meta:
        model = Training
        fields = ["label"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.offer("clients", client_choices(self.team))

    def clean_other(self) -> dict[str, Any]:
        other = self.cleaned_data["other"] or {}
        if not isinstance(other, dict):
            raise forms.ValidationError("Give a JSON object, in curly brackets.")
        return other

    def clean(self) -> dict[str, Any]:
        """Leaves the settings of each run in `runs`."""
        chosen = self.cleaned_data
        if self.errors:
            return chosen
        named = ["clients", "reward", "steps", "scorer", "seed"]
        given = {name: chosen[name] for name in named if chosen[name] not in (None, "")}
        values = PRESETS[chosen["preset"]] | chosen["other"] | given
        sweep = [{"alpha": alpha} for alpha in chosen["alpha"]]
        self.runs = [self.build(Settings, values | value) for value in sweep or [{}]]
        if sweep and self.runs[0].reward != "paper":
            self.add_error("alpha", "α has a part only in the paper’s reward.")
        return chosen


class PolicyForm(ResearchForm[Policy]):
    weights = forms.FileField(
        label="Policy file", help_text="A policy.safetensors from `sage train`, or from this page."
    )

    class Meta:
        model = Policy
        fields: list[str] = []

    def clean_weights(self) -> Weights:
        file = self.cleaned_data["weights"]
        try:
            weights = Weights.read(file.read(MAX_BYTES), file.name)
            weights.check()
        except ModelError as error:
            raise forms.ValidationError(str(error)) from None
        return weights
