"""Stale for LangGraph. The thread is the run.

    graph.add_node("tools", guarded([get_vendor, pay]))
    await Run(thread_id).observe(user=message)
    await graph.compile().ainvoke({"messages": [message]}, {"configurable": {"thread_id": thread_id}})
"""

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode
from stale_run import Run


def guarded(tools: list[BaseTool]) -> ToolNode:
    by_name = {tool.name: tool for tool in tools}

    async def check(request, execute):
        async def invoke(name, input):
            call = {**request.tool_call, "name": name, "args": input}
            message = await execute(request.override(tool_call=call, tool=by_name[name]))
            if message.status == "error":
                raise RuntimeError(message.content)
            return message.content

        call = request.tool_call
        run = Run(str(request.runtime.config["configurable"]["thread_id"]))
        shown = await run.call(call["name"], call["args"], invoke)
        return ToolMessage(shown, name=call["name"], tool_call_id=call["id"])

    def refuse(request, execute):
        raise RuntimeError("Use ainvoke or astream. With invoke, Stale would not be asked.")

    return ToolNode(tools, awrap_tool_call=check, wrap_tool_call=refuse)
