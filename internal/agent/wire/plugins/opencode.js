import { spawnSync } from "node:child_process"
import { existsSync } from "node:fs"

/**
 * @typedef {object} Session
 * @property {Promise<string>} root the id of its topmost parent, or else its own
 * @property {Promise<string>} [brief] what Annals said at its start
 * @property {string} [note] what Annals said of its last prompt
 * @property {boolean} [busy] a turn has begun and not yet stopped
 * @property {Set<string>} reported the parts and calls that Annals has been told of
 */

/** @param {{client: any, directory: string, worktree?: string}} context */
export const Annals = async ({ client, directory, worktree }) => {
  // The copy in the user's own settings leaves a project that has one to that.
  const projectHasOne = [directory, worktree].some((dir) => existsSync(`${dir}/.opencode/plugins/annals.js`))
  if (projectHasOne && !import.meta.url.includes("/.opencode/")) return {}

  /** @type {Map<string, Session>} */
  const sessions = new Map()
  /** @type {Promise<unknown>} OpenCode does not await events, so a queue keeps them in order. */
  let queue = Promise.resolve()

  /** @param {string} id @param {{parentID?: string}} [info] @returns {Session} */
  function session(id, info) {
    if (!sessions.has(id)) sessions.set(id, { root: rootOf(id, info), reported: new Set() })
    return sessions.get(id)
  }

  /** A resumed session was created before we were loaded, and must be looked up. */
  async function rootOf(id, info) {
    try {
      const { parentID } = info ?? (await client.session.get({ path: { id } })).data
      return parentID ? await session(parentID).root : id
    } catch {
      return id
    }
  }

  /** Reports whether Annals has yet to hear of a part or call, and notes that it now will. */
  function isNew(id, key) {
    const { reported } = session(id)
    return !reported.has(key) && Boolean(reported.add(key))
  }

  /** `opencode run` exits once it is idle, and would not wait for a child. */
  function runStopHook(payload) {
    const options = { cwd: directory, input: JSON.stringify(payload), timeout: STOP_TIMEOUT_MS, killSignal: "SIGKILL", windowsHide: true }
    spawnSync("annals", ["hook", "opencode", "stop"], options)
    return {}
  }

  /**
   * Runs a hook after all earlier ones. It never fails.
   * @param {EventKind} kind @param {string} id @param {object} [fields]
   * @returns {Promise<Answer>}
   */
  function ask(kind, id, fields) {
    const reply = queue.then(async () => {
      if (!installed) return {}
      const root = await session(id).root
      const subagent = root === id ? undefined : id
      // Only the parent's turn is a turn; a subagent's last words arrive as "say".
      if (subagent && kind === "stop") return {}
      const payload = { session_id: root, cwd: directory, subagent, ...fields }
      return kind === "stop" ? runStopHook(payload) : runHook("opencode", kind, payload)
    })
    return (queue = reply.catch(() => ({})))
  }

  /** Like ask, but gives only the context for the model, or "". */
  async function send(kind, id, fields) {
    return (await ask(kind, id, fields)).context ?? ""
  }

  function start(id) {
    return (session(id).brief ??= send("start", id, { source: "startup" }))
  }

  function onPart({ id, sessionID, type, text, time, callID, tool, state }) {
    if (type === "tool" && state?.status === "error" && isNew(sessionID, callID)) {
      // A tool that throws never reaches tool.execute.after.
      return send("post-tool", sessionID, { tool: { id: callID, name: tool, input: state.input, output: state.error, failed: true } })
    }
    if ((type === "text" || type === "reasoning") && time?.end && isNew(sessionID, id)) {
      return send(type === "text" ? "say" : "think", sessionID, { text })
    }
  }

  function onIdle(id) {
    if (!session(id).busy) return
    session(id).busy = false
    return send("stop", id)
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (sessionID) output.system.push(...[await start(sessionID), session(sessionID).note].filter(Boolean))
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      start(sessionID)
      for (const part of parts) session(sessionID).reported.add(part.id)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      session(sessionID).busy = true
      session(sessionID).note = await send("prompt", sessionID, { text: typed.map((part) => part.text).join("\n") })
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (["read", "grep", "glob", "list", "webfetch", "todowrite"].includes(tool)) return
      const { deny } = await ask("pre-tool", sessionID, { tool: { id: callID, name: tool, input: args } })
      if (deny) throw new Error(deny) // which refuses this one call, and becomes its result
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      session(sessionID).reported.add(callID)
      const { output, metadata, content, isError } = result ?? {}
      const exit = metadata?.exit ?? undefined
      const context = await send("post-tool", sessionID, {
        tool: { id: callID, name: tool, input: args, output, exit_code: exit, failed: Boolean(exit || isError), metadata },
      })
      if (!context) return
      // An MCP tool's result has content in place of output.
      if (typeof output === "string") result.output += `\n\n${context}`
      else content?.push({ type: "text", text: context })
    },

    event: async ({ event: { type, properties } }) => {
      switch (type) {
        case "session.created":
          return void session(properties.info.id, properties.info)
        case "session.deleted":
          return void sessions.delete(properties.info.id)
        case "session.compacted":
          return (session(properties.sessionID).brief = send("start", properties.sessionID, { source: "compact" }))
        case "message.part.updated":
          return onPart(properties.part)
        case "session.status":
          return properties.status.type === "idle" && onIdle(properties.sessionID)
        case "session.idle":
          return onIdle(properties.sessionID)
      }
    },
  }
}
