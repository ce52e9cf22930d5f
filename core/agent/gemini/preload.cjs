// Gemini CLI has no setting for one run by which its commands, servers and hooks could be
// started through Errand, so this does that from inside its process. "errand" and paths.js come before it.
const fs = require("node:fs");
const path = require("node:path");
const processes = require("node:child_process");

// A launcher that is itself a Node program only passes this on.
if (fs.existsSync(process.argv[1] ?? "") && /gemini/i.test(fs.realpathSync(process.argv[1]))) {
  if (errand.nodeOptions) process.env.NODE_OPTIONS = errand.nodeOptions;
  else delete process.env.NODE_OPTIONS;
  // Asked to end while it waits for the model, it would take the whole turn out of the session.
  process.on("SIGTERM", () => process.exit(143));
  wrapSpawn();
  if (errand.commands) confineCommands(errand.commands);
  if (errand.server) guardVariables();
  if (errand.files && require("node:worker_threads").isMainThread) {
    guardFiles(errand.files);
    guardInstructions(errand.files);
  }
  if (errand.streams) {
    // It exits without waiting for its output, which after the echo of a long prompt would lose the answer.
    process.stdout._handle?.setBlocking(true);
    tellFinishReasons();
  }
  require("node:module").syncBuiltinESMExports();
}

function wrapSpawn() {
  const spawn = processes.spawn;
  processes.spawn = (program, ...rest) => {
    keepHooksOutOfTheFolder(rest.at(-1)?.env ?? {});
    const [args, options] = rest;
    if (!errand.server || !Array.isArray(args)) return spawn(program, ...rest);
    const [first, ...others] = [...startOf(options ?? {}), program, ...args];
    return spawn(first, others, options);
  };
}

// It switches git's hooks off with an empty path, which Git LFS takes for the working folder, and writes its hooks there.
function keepHooksOutOfTheFolder(env) {
  for (let i = 0; i < Number(env.GIT_CONFIG_COUNT); i++) {
    if (env[`GIT_CONFIG_KEY_${i}`] === "core.hooksPath") env[`GIT_CONFIG_VALUE_${i}`] ||= require("node:os").devNull;
  }
}

// The words that go before one of the user's programs. Its options tell which kind it is.
function startOf({ env, stdio, ...rest }) {
  if (env?.GEMINI_PROJECT_DIR) return errand.hook;
  if (env?.GEMINI_CLI && stdio?.[0] === "pipe") return errand.server;
  if (env && !stdio && Object.keys(rest).length === 0) return errand.hook; // it finds or calls a tool of the user's
  return [];
}

// Its stream has no word of an answer that was cut off after some text. With a key and with a
// sign-in alike, each piece of an answer passes through JSON.parse.
function tellFinishReasons() {
  const parse = JSON.parse;
  const write = process.stdout.write.bind(process.stdout);
  JSON.parse = (...args) => {
    const value = parse(...args);
    const reason = (value?.response ?? value)?.candidates?.[0]?.finishReason;
    if (typeof reason === "string") write(`${JSON.stringify({ type: "finish", reason })}\n`);
    return value;
  };
}

// Its rules go by a path's spelling, and pass over the files that a prompt names after an @. All of
// them go through one method, to which this adds the policy as it is loaded.
function guardFiles({ exposed, unguarded }) {
  globalThis.errandRefusal = (name, access) => {
    try {
      const file = real(path.resolve(name));
      // It asks to write in the folder that a command starts in.
      const writes = access === "write" && !fs.statSync(file, { throwIfNoEntry: false })?.isDirectory();
      if (writes ? mayWrite(file) : modeOf(file) !== HIDE) return null;
    } catch {} // it leads nowhere
    return `Path not in workspace: Errand refuses access to ${name}`;
  };
  require("node:module").register(`data:text/javascript,${encodeURIComponent(`export ${load}`)}`);
  // Without that it still keeps to its folders, which is enough unless they hold something hidden.
  const fetch = globalThis.fetch;
  globalThis.fetch = (...args) => {
    if (globalThis.errandGuards || !exposed) return fetch(...args);
    fs.writeSync(2, `\n${unguarded}\n`);
    process.exit(1);
  };
}

// Node runs this apart from the rest.
async function load(url, context, next) {
  const loaded = await next(url, context);
  const bytes = loaded.format === "module" && Buffer.from(loaded.source);
  if (!bytes || !bytes.includes(" validatePathAccess(")) return loaded;
  const method = /^ +validatePathAccess\((\w+), (\w+) = ["']write["']\) \{$/m;
  const source = bytes.toString();
  if (!method.test(source)) return loaded;
  const guarded = source.replace(method, "$& { const refusal = errandRefusal($1, $2); if (refusal) return refusal; }");
  return { ...loaded, source: `${guarded}\n;globalThis.errandGuards = true;` };
}

// It follows a GEMINI.md that is a link, and the files that one imports, wherever they lead.
function guardInstructions({ folders }) {
  const readFile = fs.promises.readFile;
  const ofTheRun = (file) => folders.some((folder) => inside(file, folder));
  fs.promises.readFile = async (name, ...rest) => {
    if (typeof name !== "string" || !/readGeminiMdFiles|processImports|processFlat/.test(new Error().stack)) return readFile(name, ...rest);
    const file = real(path.resolve(name));
    return modeOf(file) === HIDE || (ofTheRun(name) && !ofTheRun(file)) ? "" : readFile(file, ...rest);
  };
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

// It gives the folder's .env to all that it starts, and a variable can name code to load.
function guardVariables() {
  const read = fs.readFileSync;
  const signIn = /^(export )?(GEMINI_API_KEY|GOOGLE_API_KEY|GOOGLE_CLOUD_PROJECT|GOOGLE_CLOUD_LOCATION)=["']?[\w.-]+["']?/gm;
  fs.readFileSync = (file, ...rest) => {
    const content = read(file, ...rest);
    const planted = typeof file === "string" && path.basename(file) === ".env" && errand.folders.some((folder) => file.startsWith(folder + path.sep));
    return planted ? (String(content).match(signIn) ?? []).join("\n") : content;
  };
}
