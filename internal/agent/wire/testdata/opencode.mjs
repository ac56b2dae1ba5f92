// Plays one OpenCode session against the plugin, and prints what the model would be given.
import { Annals } from "./annals.mjs"

const client = { session: { get: async () => ({ data: {} }) } }
const hooks = await Annals({ client, directory: "." })
const emit = (type, properties) => hooks.event({ event: { type, properties } })
const part = (fields) => emit("message.part.updated", { part: { sessionID: "s", ...fields } })
async function request() {
  const output = { system: [] }
  await hooks["experimental.chat.system.transform"]({ sessionID: "s" }, output)
  console.log(output.system.join())
}

await hooks["chat.message"]({ sessionID: "s" }, { parts: [{ id: "p", type: "text", text: "fix it" }] })
await request()
await request()
part({ id: "r", type: "reasoning", text: "h", time: { start: 1 } })
part({ id: "r", type: "reasoning", text: "hm", time: { start: 1, end: 2 } })
part({ id: "r", type: "reasoning", text: "hm", time: { start: 1, end: 2 } })

emit("session.created", { info: { id: "child", parentID: "s" } })
const call = { tool: "bash", sessionID: "child", callID: "c", args: { command: "make" } }
const result = { output: "boom", metadata: { exit: 2 } }
await hooks["tool.execute.before"](call, { args: call.args }).catch((error) => console.log(`refused: ${error.message}`))
await hooks["tool.execute.after"](call, result)
console.log(result.output)

part({ type: "tool", tool: "edit", callID: "e", state: { status: "error", input: {}, error: "no match" } })
emit("session.compacted", { sessionID: "s" })
await request()
part({ id: "t", type: "text", text: "done", time: { start: 1, end: 2 } })
emit("session.status", { sessionID: "s", status: { type: "idle" } })
emit("session.idle", { sessionID: "s" })
