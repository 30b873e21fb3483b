import payables
from langchain_core.language_models.fake_chat_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import tools_condition
from stale_langgraph import guarded
from stale_run import Run

tools = [tool(f) for f in (payables.read_mail, payables.get_vendor, payables.pay)]


async def converse(name, calls):
    steps = [
        AIMessage("", tool_calls=[{"name": call["tool"], "args": call["input"], "id": f"call_{i}"}])
        for i, call in enumerate(calls)
    ]
    model = FakeMessagesListChatModel(responses=[*steps, AIMessage("Done.")])
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", guarded(tools))
    graph.add_edge(START, "model")
    graph.add_conditional_edges("model", tools_condition)
    graph.add_edge("tools", "model")
    await Run(name).observe(user="Pay the invoices.")
    state = await graph.compile().ainvoke({"messages": ["Pay the invoices."]}, {"configurable": {"thread_id": name}})
    return [message.content for message in state["messages"] if message.type == "tool"]


payables.serve(converse)
