// Judges a path by where it really leads. It needs "fs", "path", and "errand.rules".
const [READ, WRITE, HIDE] = [0, 1, 2];

function inside(file, folder) {
  const rest = path.relative(folder, file);
  return folder !== "" && rest.split(path.sep)[0] !== ".." && !path.isAbsolute(rest);
}

// A link to a file that is yet to be made is followed too.
function real(file, links = 0) {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const here = path.join(real(path.dirname(file), links), path.basename(file));
    if (!fs.lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink()) return here;
    if (links > 40) throw new Error(`Too many links in ${file}`);
    const target = fs.readlinkSync(here);
    return real(path.isAbsolute(target) ? target : `${path.dirname(here)}/${target}`, links + 1);
  }
}

const modeOf = (file) => (errand.rules ?? []).findLast((rule) => inside(file, rule.Path))?.Mode ?? READ;
const mayWrite = (file) => modeOf(file) === WRITE && !file.split(path.sep).includes(".git");
