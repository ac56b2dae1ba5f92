// Written by `annals init`, which also upgrades it; `annals uninstall` removes it.
// It tells Annals what happens in a session, and passes on what Annals knows.
// Where Annals is not installed, it does nothing.
import { spawn } from "node:child_process"

const TIMEOUT_MS = 10_000
const STOP_TIMEOUT_MS = 90_000

/** @typedef {"start" | "prompt" | "pre-tool" | "post-tool" | "think" | "say" | "compact" | "stop" | "end"} EventKind */
/** @typedef {{context?: string, deny?: string, block?: string, warning?: string}} Answer */

let installed = true

/**
 * Runs a hook. It never fails.
 * @param {string} agent @param {EventKind} kind @param {{session_id: string, cwd: string}} payload
 * @returns {Promise<Answer>}
 */
async function runHook(agent, kind, payload) {
  if (!installed) return {}
  try {
    const child = spawn("annals", ["hook", agent, kind], { cwd: payload.cwd, stdio: ["pipe", "pipe", "ignore"], windowsHide: true })
    let output = ""
    await new Promise((resolve) => {
      const finish = (error) => {
        if (error?.code === "ENOENT") installed = false
        clearTimeout(timer)
        child.kill("SIGKILL")
        resolve()
      }
      const timer = setTimeout(finish, kind === "stop" ? STOP_TIMEOUT_MS : TIMEOUT_MS)
      child.on("error", finish).on("close", finish)
      child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
      child.stdin.on("error", () => {}).end(JSON.stringify(payload))
    })
    return JSON.parse(output) ?? {}
  } catch {
    return {}
  }
}

