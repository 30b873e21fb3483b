// Takes an official TypeScript client through the proxy, and prints what it saw. tour.py does the same.
const plan = JSON.parse(process.argv[2]);
const firstLine = process.argv[3] === "1";

const modules = firstLine
  ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"]
  : ["client", "client/stdio"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const headers = { Authorization: `Bearer ${process.env.STALE_API_KEY}`, "Stale-Run": plan.run };
const transport = plan.url
  ? new sdk.StreamableHTTPClientTransport(new URL(plan.url), { requestInit: { headers } })
  : new sdk.StdioClientTransport({ command: plan.command[0], args: plan.command.slice(1), env: process.env });
const client = new sdk.Client({ name: "tour", version: "1" }, firstLine ? {} : { versionNegotiation: { mode: "auto" } });
await client.connect(transport);

const report = { tools: (await client.listTools()).tools.map(({ name }) => name), results: [], progress: [] };
const options = { onprogress: ({ progress }) => report.progress.push(progress) };
for (const { tool, input } of plan.calls) {
  const call = { name: tool, arguments: input };
  report.results.push(await (firstLine ? client.callTool(call, undefined, options) : client.callTool(call, options)));
}
report.resources = (await client.listResources()).resources.length;
report.resource = (await client.readResource({ uri: plan.resource })).contents[0].text;
report.prompt = (await client.getPrompt({ name: plan.prompt })).messages[0].content.text;
console.log(JSON.stringify(report));
await client.close();
