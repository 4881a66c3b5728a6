"""Answers a media element's requests for parts of a recording."""

import logging
import re
from collections.abc import AsyncIterator, Callable
from functools import partial

from asgiref.sync import sync_to_async
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase

from review.models.recordings import Recording
from review.recordings import store

logger = logging.getLogger(__name__)

PIECE = 2 * 1024 * 1024  # the most that is held in memory for one request
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")


def play(request: HttpRequest, recording: Recording) -> HttpResponseBase:
    """Streams a recording. The caller has decided that the member may listen, and has logged it."""
    read = partial(store.read, recording)
    try:
        return send_range(request, recording.size, recording.content_type, read)
    except OSError as error:
        logger.error("Recording %s cannot be read: %s", recording.pk, error)
        return HttpResponse("The recording cannot be read.", "text/plain", status=503)


def send_range(
    request: HttpRequest, size: int, content_type: str, read: Callable[[range], bytes]
) -> HttpResponseBase:
    """Answers with the bytes that the Range header asks for, of the `size` that `read` can give.

    A request for everything from some point on gets one `PIECE`, and the browser asks again. So
    no answer stays open while someone listens, and access that is taken away ends within a piece.
    """
    request.META.pop("HTTP_ACCEPT_ENCODING", None)  # gzip would break the byte positions
    asked = _asked(request.headers.get("Range", ""), size)
    if asked is not None and not asked:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    part, status = asked or range(size), 206 if asked else 200
    first = read(part[:PIECE])
    headers = {"Content-Type": content_type, "Content-Length": len(part), "Accept-Ranges": "bytes"}
    if asked:
        headers["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{size}"
    if len(part) <= PIECE or request.method == "HEAD":
        return HttpResponse(first, status=status, headers=headers)
    return StreamingHttpResponse(_pieces(part, read), status=status, headers=headers)


def _asked(header: str, size: int) -> range | None:
    """The bytes that a Range header asks for: empty past the end, and None to ignore it."""
    match = _RANGE.fullmatch(header.strip())
    first, last = match.groups() if match else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1 if last else int(first) + PIECE, size))


async def _pieces(part: range, read: Callable[[range], bytes]) -> AsyncIterator[bytes]:
    """Yields a part asynchronously, since Django's ASGI handler reads any other iterator whole."""
    for start in range(0, len(part), PIECE):
        yield await sync_to_async(read, thread_sensitive=False)(part[start : start + PIECE])
