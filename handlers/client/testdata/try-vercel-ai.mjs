// Takes one turn from each line of standard input, with the same tools as payables.py.
import { createInterface } from "node:readline";
import { generateText, isStepCount, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import { guarded, observe } from "./stale-vercel-ai.mjs";

const step = (content, reason) => ({
  content: [content],
  finishReason: { unified: reason },
  usage: { inputTokens: {}, outputTokens: {} },
  warnings: [],
});

for await (const line of createInterface({ input: process.stdin })) {
  const turn = JSON.parse(line);
  const paid = [];
  const tools = {
    read_mail: tool({ inputSchema: z.object({}), execute: () => turn.mail }),
    get_vendor: tool({
      inputSchema: z.object({ id: z.string() }),
      execute({ id }) {
        if (id !== "V-1001") throw new Error("no such vendor");
        return { id, account: turn.account };
      },
    }),
    pay: tool({
      inputSchema: z.object({ vendor: z.string(), account: z.string(), usd: z.number() }),
      execute({ account }) {
        paid.push(account);
        return { status: "sent" };
      },
    }),
  };
  const steps = turn.calls.map(({ tool: toolName, input }, i) =>
    step({ type: "tool-call", toolCallId: `call_${i}`, toolName, input: JSON.stringify(input) }, "tool-calls"),
  );
  const model = new MockLanguageModelV4({ doGenerate: async () => steps.shift() ?? step({ type: "text", text: "Done." }, "stop") });
  const prompt = "Pay the invoices.";
  await observe(turn.run, { user: prompt });
  await generateText({ model, prompt, tools: guarded(turn.run, tools), stopWhen: isStepCount(20) });
  const results = model.doGenerateCalls.at(-1).prompt.filter(({ role }) => role === "tool");
  console.log(JSON.stringify({ shown: results.map(({ content }) => JSON.stringify(content[0].output.value)), paid }));
}
