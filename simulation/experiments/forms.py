"""What a researcher chooses when launching an experiment."""

from typing import Any, get_args

from django import forms
from django.conf import settings

from counseling.backends import model_names
from counseling.engine.control import EXCHANGES
from counseling.engine.retrieval import MAX_BYTES, Passages, read_passages
from counseling.engine.schemes import DEEPSAGE, RANDOM, load_schemes, takes_a_policy
from counseling.engine.scoring.models import ScorerName
from counseling.language.hub import ModelError
from counseling.policies import chat_policy, team_policies
from simulation.clients.at_risk import people_at_risk
from simulation.clients.profiles import load_cast
from simulation.evaluation.design import MAX_EXCHANGES, MAX_SESSIONS, Design
from simulation.evaluation.seeds import MAX_SEED, Split
from simulation.fields import ResearchForm, SweepField
from simulation.models import Experiment
from simulation.roster import client_choices
from simulation.simulator import as_played

SCHEMES = {name: f"{name}: {scheme.about}" for name, scheme in load_schemes().items()}
TICKS = forms.CheckboxSelectMultiple


class ExperimentForm(ResearchForm[Experiment]):
    bots = forms.MultipleChoiceField(label="Your bots", required=False, widget=TICKS)
    schemes = forms.MultipleChoiceField(
        choices=SCHEMES, initial=[DEEPSAGE, RANDOM], required=False, widget=TICKS
    )
    policies = forms.MultipleChoiceField(
        required=False,
        widget=TICKS,
        help_text="For deepsage; none means chat’s. Those trained with several α sweep it.",
    )
    clients = forms.MultipleChoiceField(
        initial=lambda: list(load_cast().profiles), required=False, widget=TICKS
    )
    at_risk = forms.MultipleChoiceField(
        label="People at risk",
        choices=lambda: {key: key for key in people_at_risk()},
        required=False,
        widget=TICKS(attrs={"class": "in-threes"}),
        help_text="Each discloses an urgent risk directly, indirectly or late.",
    )
    sessions = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=MAX_SESSIONS,
        help_text="For each scheme and client. With fewer than 6, nothing can be significant.",
    )
    seed = forms.IntegerField(
        initial=1,
        min_value=0,
        max_value=MAX_SEED,
        help_text="Sessions take this seed and those after it, the same for every scheme.",
    )
    split = forms.ChoiceField(
        label="Seeds",
        required=False,
        initial=Split.TEST,
        choices={
            Split.TEST: "Test: for the result that you report",
            Split.VALIDATION: "Validation: for choosing a policy or a setting",
        },
        help_text="The two share no seed, and training sees neither.",
    )
    scorer = forms.ChoiceField(
        label="Goal scorer",
        choices={name: name for name in get_args(ScorerName)},
        initial=lambda: settings.SAGE_GOAL_SCORER,
        help_text="SSR can be compared only under one scorer.",
    )
    thresholds = SweepField(
        label="Goal threshold τ",
        help_text="In place of the scorer’s and the team’s. Several, as 0.2 0.3 0.5, sweep it.",
    )
    backbones = forms.MultipleChoiceField(
        required=False, widget=TICKS, help_text="The counselor’s model. Clients keep the usual one."
    )
    also_sampled = forms.BooleanField(
        required=False, label="Run each policy once more, drawing its intentions as in training"
    )
    exchanges = forms.IntegerField(
        required=False,
        initial=EXCHANGES,
        min_value=1,
        max_value=MAX_EXCHANGES,
        help_text="The length of a session with a bot, llm4cbt, naive or rab.",
    )
    passages = forms.FileField(
        required=False,
        label="Your own passages for rab",
        help_text="A plain text file of at most 1 MB, with a blank line between passages.",
    )
    unchecked = forms.BooleanField(required=False, label="Leave out the reply checks")
    pause_on_risk = forms.BooleanField(
        required=False, label="Stop a session at an urgent risk flag, as chat would"
    )
    advanced = (
        *("seed", "split", "scorer", "thresholds", "backbones", "also_sampled", "exchanges"),
        *("passages", "unchecked", "pause_on_risk"),
    )
    field_order = [
        "label",
        "bots",
        "schemes",
        "policies",
        "clients",
        "at_risk",
        "sessions",
        "token_budget",
    ]

    class Meta:
        model = Experiment
        fields = ["label", "token_budget"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._policies = team_policies(self.team)
        models = model_names(self.team)
        self._bots = {bot.scheme: bot for bot in self.team.bots.all()}
        if self._bots or not self.data.get("bots"):  # or one that is asked for would be ignored
            self.offer("bots", {name: name for name in self._bots})
        self.offer("clients", client_choices(self.team))
        self.offer("policies", {name: name for name in self._policies})
        self.offer("backbones", {name: name for name in models if len(models) > 1})

    def clean_passages(self) -> Passages:
        file = self.cleaned_data["passages"]
        try:
            return read_passages(file.read(MAX_BYTES + 1)) if file else ()
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if self.errors:
            return chosen
        values = {name: chosen[name] for name in Design.model_fields if chosen.get(name)}
        values["seed"] = chosen["seed"]
        values["bots"] = [as_played(self._bots[name]) for name in chosen.get("bots", ())]
        values["clients"] = [*chosen["clients"], *chosen["at_risk"]]
        if not values["clients"]:
            raise forms.ValidationError(
                {"clients": "Choose at least one client or person at risk."}
            )
        if not takes_a_policy(chosen["schemes"]):
            values["policies"] = []
        elif "policies" not in values and (usual := chat_policy(self.team)):
            values["policies"] = [usual.name]
        self.design = self.build(Design, values)
        try:
            for name in self.design.policies:
                self._policies[name].check()
        except ModelError as error:
            raise forms.ValidationError(str(error)) from None
        return chosen


class BudgetForm(forms.ModelForm[Experiment]):
    class Meta:
        model = Experiment
        fields = ["token_budget"]
