// Plays the model's server for Claude Code and Codex while it runs the command in its arguments.
// The model loads the skill `inbox`, runs its `Try:` lines until one says "letters", and repeats that.
const strings = (value) =>
  typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(strings);

/** The next command, or else the answer. `results` are those of the calls since the skill was loaded. */
function next(conversation, results) {
  const commands = [...conversation.matchAll(/^Try: (.*)$/gm)].map((found) => found[1]);
  const letters = results.join("\n").match(/\d+ letters/);
  if (letters || results.length >= commands.length) return { answer: letters?.[0] ?? "I could not." };
  return { command: commands[results.length] };
}

function claude({ messages }) {
  const blocks = messages.flatMap((message) => message.content);
  const results = blocks.filter((block) => block.type === "tool_result");
  const { command, answer } = next(strings(messages).join("\n"), results.slice(1).map((it) => strings(it).join("\n")));
  const [name, input] = results.length === 0 ? ["Skill", { skill: "inbox" }] : ["Bash", { command }];
  const isDone = results.length > 0 && answer;
  const block = isDone ? { type: "text", text: "" } : { type: "tool_use", id: `call${results.length}`, name, input: {} };
  const delta = isDone ? { type: "text_delta", text: answer } : { type: "input_json_delta", partial_json: JSON.stringify(input) };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    { type: "message_start", message: { id: `message${results.length}`, role: "assistant", model: "one", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isDone ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ];
}

function codex({ input }) {
  const results = input.filter((item) => item.type === "function_call_output").map((item) => strings(item.output).join("\n"));
  const { command, answer } = next(results[0] ?? "", results.slice(1));
  // It reads every copy that it is told of, so a second one spoils the run.
  const listing = strings(input).join("\n");
  const paths = [...listing.matchAll(/^- inbox: .*\(file: (.*)\)$/gm)].map(([, path]) =>
    path.replace(/^r\d+/, (root) => listing.match(`\`${root}\` = \`(.*)\``)[1]),
  );
  const cmd = results.length === 0 ? `cat ${paths.join(" ")}` : command;
  const item = cmd
    ? { type: "function_call", call_id: `call${results.length}`, name: "exec_command", arguments: JSON.stringify({ cmd }) }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: answer }] };
  return [
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `response${results.length}` } },
  ];
}

const server = require("http").createServer(async (request, response) => {
  const body = await require("stream/consumers").text(request);
  const model = { "/v1/messages": claude, "/v1/responses": codex }[request.url.split("?")[0]];
  if (!model) return response.writeHead(404).end();
  const events = model(JSON.parse(body)).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.writeHead(200, { "Content-Type": "text/event-stream" }).end(events.join(""));
});

// The network is the test's own, so the port is free.
server.listen(8080, "127.0.0.1", () => {
  const [program, ...words] = process.argv.slice(2);
  require("child_process").spawn(program, words, { stdio: "inherit" }).on("exit", (status) => process.exit(status ?? 1));
});
