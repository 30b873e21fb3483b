"""Takes the official Python client through the proxy, and prints what it saw. tour.mjs does the same."""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

plan = json.loads(sys.argv[1])


def transport():
    if "url" in plan:
        headers = {"Authorization": "Bearer " + os.environ["STALE_API_KEY"], "Stale-Run": plan["run"]}
        return streamable_http_client(plan["url"], http_client=httpx2.AsyncClient(headers=headers, timeout=60))
    return StdioServerParameters(command=plan["command"][0], args=plan["command"][1:], env=dict(os.environ))


async def main():
    async with Client(transport()) as client:
        progress = []

        async def on_progress(done, total, message):
            progress.append(done)

        report = {"tools": [tool.name for tool in (await client.list_tools()).tools], "results": []}
        for call in plan["calls"]:
            result = await client.call_tool(call["tool"], call["input"], progress_callback=on_progress)
            report["results"].append(result.model_dump(mode="json", by_alias=True, exclude_none=True))
        report["progress"] = progress
        report["resources"] = len((await client.list_resources()).resources)
        report["resource"] = (await client.read_resource(plan["resource"])).contents[0].text
        report["prompt"] = (await client.get_prompt(plan["prompt"])).messages[0].content.text
        print(json.dumps(report))


asyncio.run(main())
