// "opencode run" prints only its own session's events. This prints those of its sub-agents too.
const names = new Map();

function kindOf(part) {
  if (part.type === "step-finish") return "step";
  if (part.type === "text" && part.time?.end) return "text";
  return part.type === "tool" && ["completed", "error"].includes(part.state.status) ? "tool" : "";
}

export const ErrandSubAgents = async () => ({
  event: async ({ event: { type, properties } }) => {
    const { info, part } = properties ?? {};
    if (type.startsWith("session.") && info?.parentID) names.set(info.id, info.title.replace(/ \(@.*/, "") || info.id);
    if (type !== "message.part.updated" || !names.has(part.sessionID) || !kindOf(part)) return;
    process.stdout.write(`${JSON.stringify({ type: `sub_agent_${kindOf(part)}`, subAgent: names.get(part.sessionID), part })}\n`);
  },
});
