// OpenCode keeps its sessions in a database. This writes what is said in the terminal to "record",
// which is defined above, in the form that "opencode run" prints.
import fs from "node:fs";

const began = Date.now();
const subAgents = new Set();
const write = (type, part) => subAgents.has(part.sessionID) || fs.appendFileSync(record, `${JSON.stringify({ type, part })}\n`);

export const ErrandRecord = async () => ({
  "chat.message": async (_, { parts }) => {
    for (const part of parts) if (part.type === "text" && !part.synthetic) write("user", part);
  },
  event: async ({ event: { type, properties } }) => {
    const { info, part } = properties ?? {};
    if (type.startsWith("session.") && info?.parentID) subAgents.add(info.id);
    if (type !== "message.part.updated") return;
    if (part.type === "text" && part.time?.end >= began && !part.synthetic) write("text", part);
    if (part.type === "tool" && part.state.time?.end >= began && !part.state.time.compacted) write("tool_use", part);
  },
});
