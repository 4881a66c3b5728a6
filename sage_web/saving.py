"""The server's side of static/sage/saving.js: saves that a page sends in the background."""

from functools import wraps
from typing import Any

import pydantic
from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_POST

from sage_web.accounts.access import View, current_member
from sage_web.drafts import Change, Changes, Merged

_CHANGES = pydantic.TypeAdapter(dict[str, Change])


def background_save(view: View) -> View:
    """Answers a ValidationError or PermissionDenied with plain words, which the page shows.

    A page keeps resending until it is heard, and someone else may have signed in to the browser by
    then. So it names the member that it was made for, and anyone else gets 409.
    """

    @require_POST
    @wraps(view)
    def save(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            writer = request.headers.get("Sage-Member")
            if writer and writer != str(current_member(request).pk):
                return HttpResponse(status=409)
            return view(request, **kwargs)
        except ValidationError as error:
            return refusal(" ".join(error.messages), 400)
        except PermissionDenied as error:
            return refusal(str(error), 403)

    return save


def refusal(reason: str, status: int) -> HttpResponse:
    """An answer in plain words, which the page's script shows."""
    return HttpResponse(reason, "text/plain; charset=utf-8", status=status)


def changes_in(request: HttpRequest) -> Changes:
    """The changed fields. If a button was pressed too, `request.POST["action"]` names it."""
    try:
        return _CHANGES.validate_json(request.POST.get("changes", "{}"))
    except pydantic.ValidationError:
        raise ValidationError("The page sent something unreadable. Reload it.") from None


def saved(merged: Merged, *, errors: forms.BaseForm | None = None, **reply: object) -> JsonResponse:
    """Tells the page what is stored, and what `errors` kept its button from working.

    The page shows `message` in place of "Saved" and goes to `url`. Its own script gets the rest.
    """
    faults = {errors.add_prefix(k): list(v) for k, v in errors.errors.items()} if errors else {}
    return JsonResponse(
        {"fields": merged.fields, "clashes": merged.clashes, "errors": faults, **reply}
    )


def checked(form: forms.BaseForm) -> dict[str, Any]:
    """The form's cleaned data. Raises its errors as one `ValidationError`."""
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form.cleaned_data
