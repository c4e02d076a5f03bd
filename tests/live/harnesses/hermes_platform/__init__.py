"""A messaging platform for Hermes's gateway: one JSON line for each message, in and out."""

import asyncio
import json
import os
import sys
import threading
import uuid

from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult


def emit(**fields):
    # In one write, or a line of the gateway's log could land in the middle.
    os.write(1, f"\n{json.dumps(fields)}\n".encode())


class Pipe(BasePlatformAdapter):
    def __init__(self, config):
        super().__init__(config, Platform("pipe"))

    async def connect(self, *, is_reconnect=False):
        threading.Thread(target=self._listen, args=[asyncio.get_running_loop()], daemon=True).start()
        self._mark_connected()
        return True

    async def disconnect(self):
        self._mark_disconnected()

    async def send(self, chat_id, content, reply_to=None, metadata=None):
        emit(chat=chat_id, text=content)
        return SendResult(success=True, message_id=uuid.uuid4().hex)

    async def get_chat_info(self, chat_id):
        return {"name": chat_id, "type": "dm"}

    async def on_processing_complete(self, event, outcome):
        # The chat counts as busy until this task has ended.
        asyncio.current_task().add_done_callback(lambda _: emit(done=event.message_id))

    def _listen(self, loop):
        for message in map(json.loads, sys.stdin):
            source = self.build_source(chat_id=message["chat"], user_id=message["chat"], chat_type="dm")
            event = MessageEvent(text=message["text"], source=source, message_id=message["id"])
            asyncio.run_coroutine_threadsafe(self.handle_message(event), loop)


def register(ctx):
    ctx.register_platform("pipe", "Pipe", Pipe, lambda: True)
