"""Experiments, in the API."""

import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from counseling.engine.control import EXCHANGES
from sage_web.accounts import audit
from sage_web.accounts.roles import Permission
from sage_web.api.access import actor
from sage_web.jobs.api import JobOut
from sage_web.saving import checked
from simulation.clients.at_risk import people_at_risk
from simulation.evaluation.design import Design
from simulation.evaluation.results import Results
from simulation.evaluation.tables import ResultRow, comparison_rows, summary_rows
from simulation.experiments import actions
from simulation.experiments.forms import ExperimentForm
from simulation.experiments.reads import outcomes
from simulation.models import Experiment
from simulation.roster import client_choices

router = Router()


class ExperimentIn(Schema):
    label: str
    bots: list[str] = []
    schemes: list[str] = []
    clients: list[str] = Field(description="Keys, as `/experiments/clients` lists them")
    sessions: int = Field(1, description="For each bot or scheme, and each client")
    seed: int = 1
    exchanges: int = EXCHANGES
    token_budget: int | None = None


class ExperimentOut(Schema):
    id: UUID
    label: str
    design: Design
    exchanges: int
    tokens: int
    job: JobOut | None
    created_at: datetime.datetime


class ClientOut(Schema):
    key: str
    label: str
    at_risk: bool


class ExperimentResults(Schema):
    warnings: list[str]
    summary: list[ResultRow]
    comparisons: list[ResultRow]


@router.get("", response=list[ExperimentOut])
@paginate
def list_experiments(request: HttpRequest) -> QuerySet[Experiment]:
    return actor(request, Permission.SIMULATE).team.experiments.select_related("job")


@router.post("", response={201: ExperimentOut})
def launch_experiment(request: HttpRequest, experiment: ExperimentIn) -> Status[Experiment]:
    """Launches an experiment in the background. `/sessions?run=ID` lists its sessions."""
    member, keys = actor(request, Permission.SIMULATE), experiment.clients
    chosen = experiment.model_dump() | {
        "scorer": settings.SAGE_GOAL_SCORER,
        "clients": [key for key in keys if key not in people_at_risk()],
        "at_risk": [key for key in keys if key in people_at_risk()],
    }
    checked(form := ExperimentForm(chosen, team=member.team))
    actions.launch_experiment(actor=member, experiment=form.instance, design=form.design)
    return Status(201, form.instance)


@router.get("/clients", response=list[ClientOut])
@paginate
def list_clients(request: HttpRequest) -> list[ClientOut]:
    usual = client_choices(actor(request, Permission.SIMULATE).team)
    labels = usual | {key: key for key in people_at_risk()}
    return [
        ClientOut(key=key, label=label, at_risk=key not in usual) for key, label in labels.items()
    ]


@router.get("/{uuid:experiment_id}", response=ExperimentOut)
def get_experiment(request: HttpRequest, experiment_id: UUID) -> Experiment:
    return get_object_or_404(actor(request, Permission.SIMULATE).team.experiments, pk=experiment_id)


@router.get("/{uuid:experiment_id}/results", response=ExperimentResults)
def experiment_results(request: HttpRequest, experiment_id: UUID) -> ExperimentResults:
    """The rows of summary.csv and comparisons.csv."""
    experiment = get_experiment(request, experiment_id)
    results = Results(experiment.design, outcomes(experiment).values())
    audit.record(actor(request), "experiment.export", experiment, file="results")
    return ExperimentResults(
        warnings=results.warnings,
        summary=summary_rows(results),
        comparisons=comparison_rows(results),
    )


@router.delete("/{uuid:experiment_id}", response={204: None})
def delete_experiment(request: HttpRequest, experiment_id: UUID) -> Status[None]:
    """Deletes an experiment with its sessions."""
    actions.delete_experiment(
        actor=actor(request), experiment=get_experiment(request, experiment_id)
    )
    return Status(204, None)
