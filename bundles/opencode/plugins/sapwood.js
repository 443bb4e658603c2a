// Sapwood for OpenCode: hands each handler's arguments to the relay and puts its reply before the model.
// `sapwood install opencode` writes this file and `sapwood uninstall opencode` removes it.
import { spawn } from "node:child_process"

const RELAY = ["{{relay}}"]
const MCP = ["{{mcp}}"]
const TOOLS = new Set(["bash", "write", "edit", "apply_patch"])
const TIMEOUT_MS = 10000

// Resolves to {context, notice}, or to {} whatever goes wrong: memory must never stop the agent.
function relay(event, payload) {
  return new Promise((resolve, reject) => {
    const [program, ...args] = RELAY
    const child = spawn(program, [...args, "opencode", event], { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS })
    const chunks = []
    child.on("error", reject)
    child.on("close", () => resolve(Buffer.concat(chunks).toString() || "{}"))
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", reject)
    child.stdin.end(JSON.stringify(payload))
  })
    .then(JSON.parse)
    .catch(() => ({}))
}

export const Sapwood = async ({ client, directory }) => {
  const parents = new Map()
  const briefs = new Map()
  const replies = new Map()

  const send = (event, sessionID, payload) => relay(event, { ...payload, cwd: directory, parent: parents.get(sessionID) })

  // A resumed session fires no session.created, so a session starts when it is first used.
  const brief = (sessionID) => {
    if (!briefs.has(sessionID)) briefs.set(sessionID, start(sessionID))
    return briefs.get(sessionID)
  }
  const start = async (sessionID) => {
    // The system prompt is not saved with a session, so a resumed one needs its brief again, as a cleared one does.
    const { context, notice } = await send("session.created", sessionID, { properties: { sessionID }, source: "clear" })
    if (notice) client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {})
    return context
  }

  return {
    config: async (config) => {
      config.mcp = { sapwood: { type: "local", command: MCP }, ...config.mcp }
    },
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {}
      if (event.type === "session.created" && info?.parentID) parents.set(info.id, parents.get(info.parentID) ?? info.parentID)
      if (event.type === "session.idle") {
        const reply = replies.get(sessionID)
        replies.delete(sessionID)
        await send(event.type, sessionID, { ...event, reply })
      }
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      replies.set(sessionID, text)
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const context = sessionID && (await brief(sessionID))
      if (context) output.system.push(context)
    },
    "chat.message": async (input, output) => {
      const { sessionID } = input
      await brief(sessionID)
      const parts = output.parts.filter((part) => part.type === "text")
      const { context } = await send("chat.message", sessionID, { input, output: { parts } })
      if (context) output.parts.push({ ...parts[0], id: `${parts[0].id}s`, text: context, synthetic: true })
    },
    "tool.execute.after": async (input, output) => {
      if (!TOOLS.has(input.tool)) return
      const { context } = await send("tool.execute.after", input.sessionID, { input, output })
      if (context) output.output += `\n\n${context}`
    },
  }
}
