// Holds OpenCode's file tools to the sandbox's policy, by where a path really leads, and then lets
// commands run. "errand" is defined above; a rule's mode is 0 to read, 1 to write and 2 to hide.
import fs from "node:fs";
import path from "node:path";

const inside = (file, folder) => folder !== "" && (file === folder || file.startsWith(folder.replace(/\/?$/, "/")));

// A link to a file that is yet to be made is followed too.
function real(file, links = 0) {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const here = path.join(real(path.dirname(file), links), path.basename(file));
    if (!fs.lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink()) return here;
    if (links > 40) throw new Error(errand.refusal + file);
    const target = fs.readlinkSync(here);
    return real(path.isAbsolute(target) ? target : `${path.dirname(here)}/${target}`, links + 1);
  }
}

function check(name, writes) {
  // Its tools tidy away ".." before they open a path, or leave that to the system.
  for (const file of [real(path.resolve(errand.folder, name)), real(path.isAbsolute(name) ? name : `${errand.folder}/${name}`)]) {
    const mode = (errand.rules ?? []).findLast((rule) => inside(file, rule.Path))?.Mode ?? 0;
    const allowed = writes ? mode === 1 && !file.split("/").includes(".git") : mode !== 2 && errand.reach.some((folder) => inside(file, folder));
    if (!allowed) throw new Error(errand.refusal + file);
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
  },
});
