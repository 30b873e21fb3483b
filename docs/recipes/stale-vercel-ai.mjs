// Stale for the Vercel AI SDK. It reads STALE_URL and STALE_API_KEY.
//
//   await observe(chatId, { user: prompt });
//   await generateText({ model, prompt, tools: guarded(chatId, { get_vendor, pay }) });

async function post(route, fields, tolerated) {
  const response = await fetch(`${process.env.STALE_URL}/api/v1${route}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${process.env.STALE_API_KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify(fields),
    redirect: "error",
    signal: AbortSignal.timeout(30_000),
  });
  const body = await response.json();
  if (!response.ok && !tolerated?.(response.status, body)) throw new Error(body.error);
  return body;
}

// A result that is too large to store gets a 413, and Stale counts it as untrusted.
export const observe = (run, fields) =>
  post(`/runs/${encodeURIComponent(run)}/observations`, fields, (status) => status === 413);

// A call that is blocked, or cannot be checked, throws. The SDK shows the model the error.
export function guarded(run, tools) {
  async function guard(tool, input, options) {
    const question = { run, tool, input, can_reread: true };
    const answer = await post("/guard", question, (status, body) => status === 409 && body.details.reread);
    if (!answer.error) return answer;
    for (const read of answer.details.reread) {
      const result = await (async () => tools[read.tool].execute(read.input, options))().catch(() => {
        throw new Error(`The call was not made, because ${read.tool} could not be repeated.`);
      });
      await observe(run, { ...read, result, reread: true });
    }
    return post("/guard", question);
  }

  async function call(tool, input, options) {
    const action = await guard(tool, input, options);
    const report = (fields) => observe(run, { tool, input, action_id: action.id, ...fields });
    let result;
    try {
      result = await tools[tool].execute(input, options);
    } catch (error) {
      await report({ result: String(error), failed: true });
      throw error;
    }
    const seen = await report({ result: result ?? null, can_filter: true });
    return seen.removed ? seen.result : result;
  }

  const wrap = ([name, tool]) => [name, { ...tool, execute: (input, options) => call(name, input, options) }];
  return Object.fromEntries(Object.entries(tools).map(wrap));
}
