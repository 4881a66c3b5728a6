"""Tells sockets when their chat has changed, with one query for all of a process's sockets."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from uuid import UUID

from channels.db import database_sync_to_async

from counseling.models import Chat

POLL_SECONDS = 0.1


def stored_revisions(chat_ids: Collection[UUID]) -> dict[UUID, int]:
    return dict(Chat.objects.filter(pk__in=chat_ids).values_list("pk", "revision"))


class Watcher:
    """Wakes those who wait for a chat to change. It polls for as long as anyone waits."""

    def __init__(self) -> None:
        self._waiting: dict[asyncio.Event, tuple[UUID, int]] = {}
        self._poller: asyncio.Task[None] | None = None

    async def wait(self, chat_id: UUID, seen: int, seconds: float) -> None:
        """Waits until the chat has another revision or is deleted, or for this long."""
        changed = asyncio.Event()
        self._waiting[changed] = chat_id, seen
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(changed.wait(), seconds)
        finally:
            del self._waiting[changed]

    async def _poll(self) -> None:
        read = database_sync_to_async(stored_revisions, thread_sensitive=False)
        while waiting := dict(self._waiting):
            stored = await read({chat_id for chat_id, _ in waiting.values()})
            for changed, (chat_id, seen) in waiting.items():
                if stored.get(chat_id) != seen:
                    changed.set()
            await asyncio.sleep(POLL_SECONDS)


watcher = Watcher()
