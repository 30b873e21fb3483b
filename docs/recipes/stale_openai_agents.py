"""Stale for the OpenAI Agents SDK.

    run = Run(conversation_id)
    await run.observe(user=message)
    await Runner.run(Agent(name="payables", tools=guarded(run, [get_vendor, pay])), message)

Declare each tool with @function_tool(failure_error_function=None), or its failures look like results.
"""

import copy
import json

from agents import FunctionTool
from stale_run import Run


def guarded(run: Run, tools: list[FunctionTool]) -> list[FunctionTool]:
    by_name = {tool.name: tool for tool in tools}

    def wrap(tool):
        async def on_invoke_tool(context, arguments):
            async def invoke(name, input):
                return await by_name[name].on_invoke_tool(context, json.dumps(input))

            return await run.call(tool.name, json.loads(arguments or "{}"), invoke)

        wrapped = copy.copy(tool)
        wrapped.on_invoke_tool = on_invoke_tool
        return wrapped

    return [wrap(tool) for tool in tools]
