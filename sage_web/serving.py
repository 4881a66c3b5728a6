"""Serves pages and static files over ASGI."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from servestatic import ServeStaticASGI

THREADS = 32
TURN_SECONDS = 0.2
NO_SNIFFING = ("X-Content-Type-Options", "nosniff")  # static files pass no middleware


class PageHandler(ASGIHandler):
    """Runs each request, middleware and all, on one of a few lasting threads.

    Django's own handler starts a thread and a database connection for every request, and changes
    thread at each middleware. Requests also take turns, as threads that compete for the
    interpreter and for SQLite's write lock get less done in all. A slow one soon loses its turn,
    and goes on beside the others.
    """

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="page")
        self._turns: WeakKeyDictionary[object, asyncio.Lock] = WeakKeyDictionary()  # by event loop

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        respond = sync_to_async(self._respond, thread_sensitive=False, executor=self._threads)
        async with self._turns.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
            response = asyncio.create_task(respond(request))
            await asyncio.wait([response], timeout=TURN_SECONDS)
        return await response

    def _respond(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            close_old_connections()


def with_static_files(pages: Any) -> ServeStaticASGI:
    """Serves static files from where they are installed, so that there is nothing to collect."""
    served = ServeStaticASGI(
        pages,
        autorefresh=settings.DEBUG,
        max_age=0 if settings.DEBUG else 60,
        add_headers_function=lambda headers, *_: headers.add_header(*NO_SNIFFING),
    )
    for finder in get_finders():
        for storage in finder.storages.values():  # type: ignore[attr-defined]
            served.add_files(storage.location, settings.STATIC_URL + getattr(storage, "prefix", ""))
    return served
