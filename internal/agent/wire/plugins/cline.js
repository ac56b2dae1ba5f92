import { spawnSync } from "node:child_process"

/** Cline fails a plugin's hook that takes three seconds. A slower one is left to finish unheard. */
const PATIENCE_MS = 2_700

const session = { id: "", cwd: "", started: false }

/** Gives a hook of ours no longer than Cline does. */
const inTime = (hook) => (context) => Promise.race([hook(context), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS).unref())])

/** @param {EventKind} kind @param {any} snapshot @param {object} [fields] */
function send(kind, snapshot, fields) {
  const subagent = snapshot.parentAgentId ? snapshot.agentId : undefined
  return runHook("cline", kind, { session_id: session.id, cwd: session.cwd, subagent, ...fields })
}

const textOf = ({ content }, type) => content.flatMap((part) => (part.type === type ? [part.text] : [])).join("\n")

const toolOf = ({ toolCall, input }) => ({ id: toolCall.toolCallId, name: toolCall.toolName, input })

const hooks = {
  async beforeRun({ snapshot }) {
    const start = session.started ? {} : await send("start", snapshot)
    session.started = true
    const last = snapshot.messages.at(-1)
    const text = last?.role === "user" ? textOf(last, "text").replace(/^<user_input[^>]*>|<\/user_input>$/g, "") : ""
    const { context } = await send("prompt", snapshot, { text })
    return { appendContext: [start.context, context].filter(Boolean).join("\n") || undefined }
  },

  async afterModel({ snapshot, assistantMessage }) {
    const [thought, said] = [textOf(assistantMessage, "reasoning"), textOf(assistantMessage, "text")]
    if (thought) await send("think", snapshot, { text: thought })
    if (said) await send("say", snapshot, { text: said })
  },

  async beforeTool(call) {
    if (["read_files", "search_codebase", "fetch_web_content"].includes(call.toolCall.toolName)) return
    const { deny, context } = await send("pre-tool", call.snapshot, { tool: toolOf(call) })
    return deny ? { skip: true, reason: deny } : { appendContext: context }
  },

  async afterTool(call) {
    const { output, isError } = call.result
    const { context } = await send("post-tool", call.snapshot, { tool: { ...toolOf(call), output, failed: isError } })
    return { appendContext: context }
  },

  async afterRun({ snapshot }) {
    if (!snapshot.parentAgentId) await send("stop", snapshot)
  },
}

// Cline prints a notice for each hook that a plugin has, so without Annals this one has none. It must still claim some capability.
installed = !spawnSync("annals", ["version"], { stdio: "ignore", windowsHide: true }).error

export default {
  name: "annals",
  manifest: { capabilities: [installed ? "hooks" : "tools"] },
  hooks: installed ? Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, inTime(hook)])) : undefined,
  setup(_, ctx) {
    session.id = ctx.session?.sessionId ?? ""
    session.cwd = ctx.cwd ?? ctx.workspaceInfo?.rootPath ?? process.cwd()
  },
}
