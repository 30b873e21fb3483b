"""One conversation of an agent, checked by Stale. It reads STALE_URL and STALE_API_KEY."""

import asyncio
import json
import os
import urllib.error
import urllib.parse
import urllib.request


class Refused(Exception):
    def __init__(self, status, body):
        super().__init__(body["error"])
        self.status, self.details = status, body["details"]


def post(route, fields):
    request = urllib.request.Request(
        os.environ["STALE_URL"] + "/api/v1" + route,
        json.dumps(fields, default=str).encode(),
        {"Content-Type": "application/json"},
    )
    request.add_unredirected_header("Authorization", "Bearer " + os.environ["STALE_API_KEY"])
    try:
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        raise Refused(error.code, json.load(error)) from None


class Run:
    def __init__(self, name):
        self.name = name

    async def observe(self, **fields):
        """Call observe(user=TEXT) for each message from the user, and observe(parent=RUN) to continue another run."""
        route = f"/runs/{urllib.parse.quote(self.name, safe='')}/observations"
        try:
            return await asyncio.to_thread(post, route, fields)
        except Refused as refusal:
            if refusal.status != 413:
                raise
            return {}  # It is too large to store, so Stale counts it as untrusted.

    async def call(self, tool, input, invoke):
        """Return what the model may be shown. `await invoke(tool, input)` runs a tool, and raises if that fails.

        If Stale cannot be reached, this raises, and nothing more runs.
        """
        try:
            action = await self._guard(tool, input, invoke)
        except Refused as refusal:
            if refusal.status not in (403, 409):
                raise
            return str(refusal)
        try:
            result, failed = await invoke(tool, input), False
        except Exception as error:
            result, failed = f"Error: {error}", True
        seen = await self.observe(
            tool=tool, input=input, result=result, failed=failed, action_id=action.get("id", ""), can_filter=True
        )
        shown = seen.get("result") if seen.get("removed") else result
        return shown if isinstance(shown, str) else json.dumps(shown, default=str)

    async def _guard(self, tool, input, invoke):
        question = {"run": self.name, "tool": tool, "input": input, "can_reread": True}
        try:
            return await asyncio.to_thread(post, "/guard", question)
        except Refused as refusal:
            if not refusal.details.get("reread"):
                raise
            for read in refusal.details["reread"]:
                await self.observe(**read, result=await invoke(read["tool"], read["input"]), reread=True)
        return await asyncio.to_thread(post, "/guard", question)
