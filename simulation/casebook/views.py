"""A client's pages. They give away the beliefs, so trainees cannot open them."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from counseling.models import Session
from counseling.reads import get_session
from sage_web.accounts import audit
from sage_web.accounts.access import requires
from sage_web.accounts.models import Membership
from sage_web.accounts.roles import Permission
from sage_web.attachments import attachment
from sage_web.forms import refusal_shown
from sage_web.jobs.models import Job
from simulation.casebook import actions, outlines
from simulation.casebook.forms import ImportForm, IntakeCorrectionForm, PartForm
from simulation.clients.editing import dependents
from simulation.clients.files.reading import write_export
from simulation.models import Client, ClientVersion
from simulation.roster import version_of

TABS = {
    "profile": "Profile",
    "life": "Life",
    "people": "People",
    "beliefs": "Beliefs",
    "sessions": "Sessions and versions",
}
HOME_TABS = {"tie": "people", "core": "beliefs", "belief": "beliefs"}
HOME_TABS |= dict.fromkeys(["chapter", "event", "memory", "reaction"], "life")
SESSIONS_SHOWN = 100


def _client(member: Membership, client_id: UUID) -> Client:
    return get_object_or_404(member.team.clients.select_related("job"), pk=client_id)


def _version(request: HttpRequest, client: Client) -> ClientVersion | None:
    asked = request.GET.get("version", "")
    if asked.isdecimal() and len(asked) < 9:
        return get_object_or_404(client.versions, number=asked)
    return client.current


@requires(Permission.EDIT_CLIENTS)
def client_page(request: HttpRequest, member: Membership, client_id: UUID) -> HttpResponse:
    client = _client(member, client_id)
    version, tab = _version(request, client), request.GET.get("tab", "profile")
    if tab not in TABS:
        raise Http404
    context: dict[str, Any] = {
        "client": client,
        "version": version,
        "tab": tab,
        "tabs": TABS,
        "job": client.job and Job.objects.visible_to(member).filter(pk=client.job.pk).first(),
    }
    if version:
        person = version.person
        periods = outlines.periods(person)
        context |= {
            "person": person,
            "editable": version == client.current and not client.is_being_written,
            "profile": outlines.profile(person),
            "periods": periods,
            "grid": outlines.tie_grid(periods),
            "roots": outlines.belief_tree(person),
            "versions": client.versions.defer("document").select_related("author__user"),
            "sessions": _sessions(member, client)[:SESSIONS_SHOWN],
        }
    return render(request, "simulation/casebook/client.html", context)


def _sessions(viewer: Membership, client: Client) -> QuerySet[Session]:
    versions = client.versions.values_list("pk", flat=True)
    return Session.objects.visible_to(viewer).filter(
        client_key__regex=f"^({'|'.join(map(str, versions))})"
    )


@requires(Permission.EDIT_CLIENTS)
def part_page(request: HttpRequest, member: Membership, client_id: UUID, key: str) -> HttpResponse:
    client = _client(member, client_id)
    if client.current is None or (part := client.current.person.parts.get(key)) is None:
        raise Http404
    form = PartForm(request.POST if "save" in request.POST else None, part)
    back = f"{client.get_absolute_url()}?tab={HOME_TABS.get(part.kind, 'profile')}"
    with refusal_shown(request):
        if "regenerate" in request.POST:
            actions.regenerate_part(actor=member, client=client, key=key)
            return redirect(back)
        if form.is_valid():
            actions.correct_part(actor=member, client=client, key=key, part=form.part)
            messages.success(request, "Saved as a new version. Past sessions keep the old one.")
            return redirect(f"{back}#{key}")
    context = {
        "client": client,
        "heading": key.replace("-", " ").replace("_", " ").capitalize(),
        "form": form,
        "back": back,
        "can_regenerate": True,
        "dependents": dependents(client.current.person, key),
    }
    return render(request, "simulation/casebook/part.html", context)


@requires(Permission.EDIT_CLIENTS)
def intake_page(request: HttpRequest, member: Membership, client_id: UUID) -> HttpResponse:
    client = _client(member, client_id)
    if client.current is None:
        raise Http404
    intake = client.current.person.intake
    form = IntakeCorrectionForm(request.POST or None, initial=intake.model_dump(mode="json"))
    if form.is_valid():
        with refusal_shown(form):
            actions.correct_intake(actor=member, client=client, intake=form.intake(intake))
            return redirect(client)
    context = {"client": client, "heading": "Intake record", "form": form}
    context["back"] = client.get_absolute_url()
    return render(request, "simulation/casebook/part.html", context)


@requires(Permission.EDIT_CLIENTS)
def recollections(request: HttpRequest, member: Membership, session_id: UUID) -> HttpResponse:
    """A session with the memories that each of the client's turns drew on."""
    session = get_session(member, session_id)
    if (version := version_of(session.client_key)) is None:
        raise Http404
    nodes = version.person.nodes
    turns = [(turn, [nodes[key] for key in turn.memories]) for turn in session.turns.current()]
    context = {"session": session, "version": version, "turns": turns}
    return render(request, "simulation/casebook/recollections.html", context)


@requires(Permission.EDIT_CLIENTS, Permission.EXPORT)
def export(request: HttpRequest, member: Membership, client_id: UUID) -> HttpResponse:
    client = _client(member, client_id)
    if (version := _version(request, client)) is None:
        raise Http404
    audit.record(member, "client.export", client, version=version.number)
    return attachment(write_export(version.person), f"client-{client.pk}-{version.number}.json")


@requires(Permission.SIMULATE)
def import_page(request: HttpRequest, member: Membership) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        for client in actions.import_clients(actor=member, people=[form.cleaned_data["file"]]):
            return redirect(client)
        form.add_error("file", "Your team has this client already.")
    return render(request, "simulation/casebook/import.html", {"form": form})
