"""The site's sections, grouped by what people come to do, and the pages of each."""

from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse

from sage_web.accounts.access import memberships
from sage_web.accounts.roles import Permission


@dataclass(frozen=True)
class Page:
    label: str
    route: str
    needs: tuple[Permission, ...]  # any one of them
    also: tuple[str, ...] = ()  # other routes that count as this page


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    is_current: bool


_WEEK = (Permission.CHAT, Permission.SUPERVISE)
_TERM = ("review:term", "review:term_supervisors", "review:term_overdue", "review:term_risks")

SECTIONS = {
    "Sessions": (
        Page("All sessions", "review:sessions", (Permission.VIEW_SESSIONS,)),
        Page("Cases", "review:cases", (Permission.VIEW_SESSIONS,)),
        Page("Suggested codes", "review:coders", (Permission.ANNOTATE,)),
        Page("Check automatic scores", "review:marking_queue", (Permission.ANNOTATE,)),
    ),
    "Supervision": (
        Page("Reviews", "review:supervision", _WEEK, ("review:trainee",)),
        Page("Term", "review:terms", (*_WEEK, Permission.DIRECT), _TERM),
        Page("Hours", "review:hours", (Permission.CHAT,)),
        Page("Risk alerts", "counseling:alerts", (Permission.SUPERVISE,)),
    ),
    "Practice": (
        Page("Be the therapist", "simulation:practice", _WEEK),
        Page("Chat with DeepSAGE", "counseling:chats", (Permission.CHAT,)),
    ),
    "Studies": (
        Page("Studies", "review:studies", (Permission.RATE,)),
        Page("Instruments", "review:instruments", (Permission.EDIT_INSTRUMENTS,)),
    ),
    "Research": (
        Page("Research", "admin:index", (Permission.SIMULATE,)),
        Page("Your bots", "bots:list", (Permission.MANAGE_TEAM,)),
    ),
    "Team": (Page("Team", "accounts:team", (Permission.INVITE,)),),
}


def navigation(request: HttpRequest) -> dict[str, list[Link]]:
    """Gives templates the member's `site_sections`, and on a section's own pages, `section_pages`.

    A transcript or a chat needs its height, and so shows only which section it lies in.
    """
    if not (mine := memberships(request)):
        return {}
    route = request.resolver_match.view_name if request.resolver_match else ""
    sections, tabs = [], []
    for label, pages in SECTIONS.items():
        links = [
            Link(page.label, reverse(page.route), route in (page.route, *page.also))
            for page in pages
            if any(map(mine[0].can, page.needs))
        ]
        if links:
            is_inside = any(request.path.startswith(link.url) for link in links)
            sections.append(Link(label, links[0].url, is_inside))
        if len(links) > 1 and any(link.is_current for link in links):
            tabs = links
    return {"site_sections": sections, "section_pages": tabs}
