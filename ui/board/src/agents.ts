const agentNames = new Map([
  ["claude", "Claude Code"],
  ["codex", "Codex"],
  ["gemini", "Gemini CLI"],
  ["opencode", "OpenCode"],
]);
export const agentName = (agent: string) => agentNames.get(agent) ?? agent;
