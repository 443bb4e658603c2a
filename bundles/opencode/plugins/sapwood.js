// Sapwood for OpenCode 1 and 2: hands what happens to the relay and puts its reply before the model.
// `sapwood install opencode` writes this file and `sapwood uninstall opencode` removes it.
import { spawn } from "node:child_process"

const RELAY = ["{{relay}}"]
const MCP = ["{{mcp}}"]
const TOOLS = new Set(["bash", "shell", "write", "edit", "apply_patch", "patch", "todowrite"])
const TIMEOUT_MS = 10000

// Resolves to {context, notice} or {reason}, or to {} whatever goes wrong: a fault must never stop the agent.
function relay(event, payload) {
  return new Promise((resolve, reject) => {
    const [program, ...args] = RELAY
    // Version 2 ends its whole process group when `run` is done, while the last reply may be on its way.
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, detached: true }
    const child = spawn(program, [...args, "opencode", event], options)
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

// The sessions of one folder. Both versions speak to the relay in the shapes of version 1.
function sessionsIn(cwd) {
  const parents = new Map()
  const starts = new Map()
  const replies = new Map()
  const send = (event, sessionID, payload) => relay(event, { ...payload, cwd, parent: parents.get(sessionID) })

  return {
    has: (sessionID) => starts.has(sessionID),
    setParent: (sessionID, parentID) => parentID && parents.set(sessionID, parents.get(parentID) ?? parentID),
    setReply: (sessionID, text) => replies.set(sessionID, text),
    // A resumed session fires no session.created, so a session starts when it is first used.
    // The system prompt is not saved with a session, so a resumed one needs its brief again, as a cleared one does.
    start(sessionID) {
      if (!starts.has(sessionID)) {
        starts.set(sessionID, send("session.created", sessionID, { properties: { sessionID }, source: "clear" }))
      }
      return starts.get(sessionID)
    },
    prompt: (sessionID, parts) => send("chat.message", sessionID, { input: { sessionID }, output: { parts } }),
    // OpenCode shows the model the error in place of the tool's result.
    async beforeTool(input) {
      if (!TOOLS.has(input.tool)) return
      const { reason } = await send("tool.execute.before", input.sessionID, { input })
      if (reason) throw new Error(reason)
    },
    tool: (input, output) => send("tool.execute.after", input.sessionID, { input, output }),
    stop(sessionID) {
      const reply = replies.get(sessionID)
      replies.delete(sessionID)
      return send("session.idle", sessionID, { properties: { sessionID }, reply })
    },
  }
}

// Version 1.
async function server({ client, directory }) {
  const sessions = sessionsIn(directory)
  const brief = async (sessionID) => {
    const isNew = !sessions.has(sessionID)
    const { context, notice } = await sessions.start(sessionID)
    if (isNew && notice) client.tui.showToast({ body: { message: notice, variant: "warning" } }).catch(() => {})
    return context
  }

  return {
    config: async (config) => {
      config.mcp = { sapwood: { type: "local", command: MCP }, ...config.mcp }
    },
    event: async ({ event }) => {
      const { info, sessionID } = event.properties ?? {}
      if (event.type === "session.created") sessions.setParent(info?.id, info?.parentID)
      if (event.type === "session.idle") await sessions.stop(sessionID)
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      sessions.setReply(sessionID, text)
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const context = sessionID && (await brief(sessionID))
      if (context) output.system.push(context)
    },
    "chat.message": async ({ sessionID }, output) => {
      await brief(sessionID)
      const parts = output.parts.filter((part) => part.type === "text")
      const { context, notice } = await sessions.prompt(sessionID, parts)
      if (notice) client.tui.showToast({ body: { message: notice, variant: "info" } }).catch(() => {})
      if (context) output.parts.push({ ...parts[0], id: `${parts[0].id}s`, text: context, synthetic: true })
    },
    "tool.execute.before": (input, { args }) => sessions.beforeTool({ ...input, args }),
    "tool.execute.after": async (input, output) => {
      if (!TOOLS.has(input.tool)) return
      const { context } = await sessions.tool(input, output)
      if (context) output.output += `\n\n${context}`
    },
  }
}

// Version 2.
async function setup(ctx) {
  // Later releases of version 1 call this too, with a context that has no sessions.
  if (!ctx.session?.hook) return
  const sessions = sessionsIn(ctx.location.directory)
  const additions = new Map() // by message: the reply that goes with it in every request
  const running = new Map() // by shell: the call that left it in the background
  const asInput = (call) => ({ tool: call.tool, sessionID: call.sessionID, callID: call.id, args: call.input })
  const asPart = (text) => ({ type: "text", text })

  const start = async (sessionID) => {
    if (!sessions.has(sessionID)) {
      const session = await ctx.session.get({ sessionID }).catch(() => undefined)
      sessions.setParent(sessionID, session?.parentID)
    }
    return sessions.start(sessionID)
  }

  // A background command's ending comes as a message: a `<shell …>` tag, the output, and the exit code.
  const noteEnding = ({ inboxID, item }) => {
    const { text, metadata } = item?.payload ?? {}
    const input = running.get(metadata?.shellID)
    if (!input) return
    running.delete(metadata.shellID)
    const output = text.replace(/^<shell [^]*?">\n/, "").replace(/(\n+Exited with code -?\d+)?\n<\/shell>$/, "")
    additions.set(inboxID, sessions.tool({ ...input, callID: `${input.callID}-end` }, { output, metadata }))
  }

  await ctx.mcp.transform((servers) => {
    if (!servers.get("sapwood")) servers.set("sapwood", { type: "local", command: MCP, codemode: false })
  })
  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    await start(sessionID)
    additions.set(messageID, await sessions.prompt(sessionID, [asPart(prompt.text)]))
  })
  await ctx.session.hook("context", async ({ sessionID, system, messages }) => {
    const { context, notice } = await start(sessionID)
    if (context) system.push(asPart(context))
    if (notice) system.push(asPart(`Please tell the user, once: ${notice}`))
    for (const [index, message] of messages.entries()) {
      const reply = await additions.get(message.id)
      const added = [reply?.context, reply?.notice && `Please tell the user: ${reply.notice}`].filter(Boolean).join("\n")
      if (added) messages[index] = { ...message, content: [...message.content, asPart(added)] }
    }
  })
  await ctx.tool.hook("execute.before", (call) => sessions.beforeTool(asInput(call)))
  await ctx.tool.hook("execute.after", async (call) => {
    if (!TOOLS.has(call.tool) || call.status !== "completed") return
    const { content, metadata, output } = call.result
    const input = asInput(call)
    if (output?.status === "running") running.set(output.shellID, input)
    const { context } = await sessions.tool(input, { output: output?.output, metadata })
    if (!context) return
    const parts = typeof content === "string" ? [asPart(content)] : (content ?? [])
    call.result = { ...call.result, content: [...parts, asPart(context)] }
  })

  const unloaded = new AbortController()
  const listen = async () => {
    for await (const { type, data } of ctx.event.subscribe({ signal: unloaded.signal })) {
      if (!sessions.has(data?.sessionID)) continue
      if (type === "session.inbox.enqueued") noteEnding(data)
      if (type === "session.text.ended") sessions.setReply(data.sessionID, data.text)
      if (type === "session.execution.succeeded") sessions.stop(data.sessionID)
    }
  }
  listen().catch(() => {})
  return () => unloaded.abort()
}

export default { id: "sapwood", server, setup }
