"""The chat's socket. It follows the database, and sends the page what to show."""

import asyncio
import json
import logging
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.core.exceptions import PermissionDenied

from counseling.chat.reads import chats_open_to, snapshot
from counseling.chat.responder import wake
from counseling.chat.revisions import stored_revisions, watcher
from counseling.chat.state import notice_lapse
from counseling.models import Chat
from counseling.models.chats import State
from counseling.reads import record_view
from counseling.safety.actions import attend
from counseling.safety.crisis import other_supervisors
from sage_web.accounts.models import Membership
from sage_web.signin.gate import memberships_of_login

logger = logging.getLogger(__name__)

RECHECK_SECONDS = 2  # of access, a hold and an abandoned reply, while nothing changes
MAX_FRAME_BYTES = 1024  # a page sends none
FORBIDDEN, FAILED = 4403, 4500  # close codes. The page reconnects after any but the first


class ChatConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    follower: asyncio.Task[None] | None = None
    shown: tuple[int, bool] | None = None  # the revision, and whether a pause had a supervisor

    async def connect(self) -> None:
        self.chat_id: UUID = self.scope["url_route"]["kwargs"]["session_id"]
        headers = dict(self.scope["headers"])
        # Cookies ignore ports, so another site on this host could otherwise open the socket.
        if urlsplit(headers.get(b"origin", b"")).netloc != headers.get(b"host"):
            await self.close()
            return
        await self.accept()
        self.follower = asyncio.create_task(self._follow())

    async def disconnect(self, code: int) -> None:
        if self.follower:
            self.follower.cancel()

    async def _follow(self) -> None:
        # Not in Django's one shared thread, where a wait for the database would stall every socket.
        look = database_sync_to_async(self._look, thread_sensitive=False)
        try:
            while True:
                revision, update = await look()
                if update:
                    await self.send(json.dumps(update))
                await watcher.wait(self.chat_id, revision, RECHECK_SECONDS)
        except PermissionDenied:
            await self.close(FORBIDDEN)
        except Exception:
            logger.exception("The socket of chat %s failed", self.chat_id)
            await self.close(FAILED)

    def _look(self) -> tuple[int, dict[str, Any] | None]:
        """The chat's revision, and what to send if the page does not show that one yet."""
        member, chat = self._authorise()
        notice_lapse(chat)
        attend(actor=member, chat=chat)
        if chat.pending and Chat.objects.claimable().filter(pk=chat.pk).exists():
            wake(chat.pk)
        supervised = chat.state == State.PAUSED and other_supervisors(chat.session).exists()
        if self.shown == (chat.revision, supervised):
            return chat.revision, None
        self.shown = chat.revision, supervised
        record_view(member, chat.pk)
        update = snapshot(member, chat)
        # A write between the snapshot's queries could show a reply twice. The next poll sees it.
        is_whole = stored_revisions([chat.pk]) == {chat.pk: chat.revision}
        return chat.revision, update if is_whole else None

    def _authorise(self) -> tuple[Membership, Chat]:
        """Checks access afresh, since a member can sign out, be removed or owe a second factor."""
        for member in memberships_of_login(self.scope["session"].session_key):
            if chat := chats_open_to(member).filter(pk=self.chat_id).first():
                return member, chat
        raise PermissionDenied
