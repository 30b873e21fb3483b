import payables
from agents import Agent, Runner, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call
from stale_openai_agents import guarded
from stale_run import Run

set_tracing_disabled(True)
tools = [function_tool(f, failure_error_function=None) for f in (payables.read_mail, payables.get_vendor, payables.pay)]


async def converse(name, calls):
    steps = [[function_call(call["tool"], call["input"], call_id=f"call_{i}")] for i, call in enumerate(calls)]
    model = ScriptedModel([*steps, [assistant_message("Done.")]])
    run = Run(name)
    await run.observe(user="Pay the invoices.")
    await Runner.run(Agent(name="payables", model=model, tools=guarded(run, tools)), "Pay the invoices.")
    return [item["output"] for item in model.last_call.input if item.get("type") == "function_call_output"]


payables.serve(converse)
