/** Which copy of this extension speaks for each session, since a user and a project may both have one. */
const speakers = (globalThis[Symbol.for("annals.speakers")] ??= new Map())

export default function (pi) {
  let started = false
  let lastWords = ""

  /** @param {EventKind} kind @param {any} ctx @param {object} [fields] */
  async function send(kind, { sessionManager, cwd }, fields) {
    const id = sessionManager.getSessionId()
    if (speakers.get(id) !== pi) return {}
    return runHook("pi", kind, { session_id: id, cwd, transcript_path: sessionManager.getSessionFile(), ...fields })
  }

  const textOf = (content) => content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n")

  pi.on("session_start", (_, ctx) => {
    speakers.set(ctx.sessionManager.getSessionId(), pi)
    started = false
  })

  // A session starts for Annals with its first prompt, since only a prompt can carry the brief.
  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const start = started ? {} : await send("start", ctx)
    started = true
    const { context } = await send("prompt", ctx, { text: prompt })
    const content = [start.context, context].filter(Boolean).join("\n")
    if (content) return { message: { customType: "annals", content, display: false } }
  })

  pi.on("tool_call", async ({ toolCallId, toolName, input }, ctx) => {
    if (["read", "grep", "find", "ls"].includes(toolName)) return
    const { deny } = await send("pre-tool", ctx, { tool: { id: toolCallId, name: toolName, input } })
    if (deny) return { block: true, reason: deny }
  })

  pi.on("tool_result", async ({ toolCallId, toolName, input, content, structuredContent, isError }, ctx) => {
    const { context } = await send("post-tool", ctx, { tool: { id: toolCallId, name: toolName, input, output: textOf(content), failed: isError } })
    if (context) return { content: [...content, { type: "text", text: context }], structuredContent }
  })

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastWords = textOf(message.content)
  })

  pi.on("session_compact", async (_, ctx) => {
    await send("compact", ctx)
  })

  pi.on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    if (outcome !== "completed") return // it was interrupted, and claims nothing
    const { block, warning } = await send("stop", ctx, { text: lastWords })
    if (warning) ctx.ui.notify(warning, "warning")
    if (block) return { entries: [...entries, { type: "custom_message", customType: "annals", content: block, display: true }], continue: true }
  })

  pi.on("session_shutdown", async (_, ctx) => {
    if (started) await send("end", ctx)
  })
}
