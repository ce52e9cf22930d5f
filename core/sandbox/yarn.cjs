// Yarn stops at a settings file that it may not read, and cannot be sent to another.
// This has it read the copy without credentials that lies beside this script.
const fs = require("fs");
const path = require("path");

const home = require("os").homedir();
const copies = new Map([".npmrc", ".yarnrc", ".yarnrc.yml"].map((name) => [path.join(home, name), path.join(__dirname, name)]));
for (const name of ["readFile", "readFileSync"]) {
  const read = fs[name];
  fs[name] = (file, ...rest) => read(copies.get(file) || file, ...rest);
}
