// Holds OpenCode's file tools to the sandbox's policy, by where a path really leads, and then lets
// commands run. "errand" and paths.js come before it.
import fs from "node:fs";
import path from "node:path";

function check(name, writes) {
  // Its tools tidy away ".." before they open a path, or leave that to the system.
  for (const file of [real(path.resolve(errand.folder, name)), real(path.isAbsolute(name) ? name : `${errand.folder}/${name}`)]) {
    const allowed = writes ? mayWrite(file) : modeOf(file) !== HIDE && errand.reach.some((folder) => inside(file, folder));
    if (!allowed) throw new Error(errand.refusal + file);
  }
}

// With a file it reads the instructions in the folders above that.
function checkInstructions(name) {
  const top = errand.folder;
  for (let folder = path.resolve(top, name); folder !== top && inside(folder, top); folder = path.dirname(folder)) {
    for (const file of ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"].map((base) => path.join(folder, base))) {
      if (fs.existsSync(file)) check(file, false);
    }
  }
}

const readers = ["read", "glob", "grep", "list", "lsp"];
const writers = ["write", "edit", "multiedit", "patch", "apply_patch"];

export const ErrandGuard = async () => ({
  config: async (config) => {
    if (config.shell !== errand.shell || !fs.existsSync(errand.shell)) return;
    for (const tool of ["bash", "external_directory"]) {
      const rules = Object.entries(config.permission[tool]).filter(([pattern]) => pattern !== "**");
      config.permission[tool] = { "*": "allow", ...Object.fromEntries(rules.map(([pattern, action]) => [pattern, action === "deny" ? action : "allow"])) };
    }
  },
  "tool.execute.before": async ({ tool }, { args }) => {
    if (!readers.includes(tool) && !writers.includes(tool)) return;
    const patched = [...String(args.patchText ?? "").matchAll(/\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)/g)].map((found) => found[1].trim());
    for (const name of [args.filePath, args.path, ...patched]) {
      if (typeof name === "string") check(name, writers.includes(tool));
    }
    if (tool === "read" && typeof args.filePath === "string") checkInstructions(args.filePath);
  },
});
