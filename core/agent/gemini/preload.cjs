// Gemini CLI has no setting for one run by which its commands, servers and hooks could be
// started through Errand, so this does that from inside its process. "errand" is defined above.
const fs = require("node:fs");
const path = require("node:path");
const processes = require("node:child_process");

// A launcher that is itself a Node program only passes this on.
if (fs.existsSync(process.argv[1] ?? "") && /gemini/i.test(fs.realpathSync(process.argv[1]))) {
  if (errand.nodeOptions) process.env.NODE_OPTIONS = errand.nodeOptions;
  else delete process.env.NODE_OPTIONS;
  // Asked to end while it waits for the model, it would take the whole turn out of the session.
  process.on("SIGTERM", () => process.exit(143));
  if (errand.commands) confineCommands(errand.commands);
  if (errand.server) guardPrograms();
}

function confineCommands({ script, policy, unasked }) {
  try {
    fs.accessSync(script, fs.constants.X_OK);
  } catch {
    return; // it would go on to the real bash
  }
  if (script.includes(path.delimiter)) return;
  process.env.PATH = path.dirname(script) + path.delimiter + process.env.PATH;
  process.argv.splice(process.argv.indexOf("--policy"), 0, "--policy", policy);
  const mode = process.argv.indexOf("--approval-mode");
  if (unasked && mode >= 0) process.argv[mode + 1] = "yolo";
}

function guardPrograms() {
  const startOf = ({ env, stdio, ...rest }) => {
    if (env?.GEMINI_PROJECT_DIR) return errand.hook;
    if (env?.GEMINI_CLI && stdio?.[0] === "pipe") return errand.server;
    if (env && !stdio && Object.keys(rest).length === 0) return errand.hook; // it finds or calls a tool of the user's
    return [];
  };
  const spawn = processes.spawn;
  processes.spawn = (program, args, options) => {
    if (!Array.isArray(args)) return spawn(program, args, options);
    const [first, ...others] = [...startOf(options ?? {}), program, ...args];
    return spawn(first, others, options);
  };

  // It gives the folder's .env to all that it starts, and a variable can name code to load.
  const read = fs.readFileSync;
  const signIn = /^(export )?(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_CLOUD_PROJECT|GOOGLE_CLOUD_LOCATION)=["']?[\w.-]+["']?/gm;
  fs.readFileSync = (file, ...rest) => {
    const content = read(file, ...rest);
    const planted = typeof file === "string" && path.basename(file) === ".env" && errand.folders.some((folder) => file.startsWith(folder + path.sep));
    return planted ? (String(content).match(signIn) ?? []).join("\n") : content;
  };
  require("node:module").syncBuiltinESMExports();
}
