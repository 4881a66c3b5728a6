"""Stores a lead's decisions on the questions of an item."""

from django.db import transaction
from django.utils import timezone

from review.models.studies import Item, Study
from review.studies.actions.guards import hold
from review.studies.actions.running import StillRatingError
from review.studies.forms import DecisionForm
from review.studies.responses import variables
from sage_web.accounts import audit
from sage_web.accounts.models import Membership
from sage_web.drafts import Changes, Merged, merge
from sage_web.saving import checked


@transaction.atomic
def adjudicate(*, actor: Membership, item: Item, changes: Changes) -> Merged:
    """Merges changed decisions and reasons into the stored ones. Emptying both withdraws one."""
    study = item.part.study
    hold(actor, study, Study.State.OPEN, Study.State.LOCKED)
    if study.raters.blind().filter(member=actor).exists():
        raise StillRatingError("Stop rating this study first: its decisions would unblind you.")
    rows = {(row.side, row.question): row for row in item.adjudications.all()}
    stored = {
        f"{side}-{key}-{name}": "" if value is None else str(value)
        for (side, key), row in rows.items()
        for name, value in [("value", row.value), ("reason", row.reason)]
    }
    merged, changed = merge(stored, changes), 0
    data = merged.data
    for variable in variables(item.part):
        for side in (1, 2) if variable.on_each_side else (0,):
            decided = rows.get((side, variable.key))
            form = DecisionForm(data, side=side, variable=variable, decided=decided)
            decision = checked(form)
            if not form.has_changed():
                continue
            hold(actor, study, Study.State.OPEN)
            item.adjudications.filter(side=side, question=variable.key).delete()
            if decision["value"] is not None or decision["reason"]:
                signed = {"decided_by": actor, "decided_at": timezone.now()}
                item.adjudications.create(side=side, question=variable.key, **decision, **signed)
            changed += 1
    if changed:
        audit.record(actor, "study.adjudicate", study, item=str(item), decisions=changed)
    return merged
