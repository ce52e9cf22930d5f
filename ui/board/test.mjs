// Runs every src/**/*.test.ts, or those named, with Node's own test runner.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

const named = process.argv.slice(2);
const outdir = mkdtempSync(join(tmpdir(), "errand-board-"));
try {
  const { metafile } = buildSync({
    entryPoints: named.length > 0 ? named : ["src/**/*.test.ts"],
    bundle: true,
    platform: "node",
    sourcemap: "inline",
    metafile: true,
    outdir,
  });
  const { status } = spawnSync(process.execPath, ["--enable-source-maps", "--test", ...Object.keys(metafile.outputs)], {
    stdio: "inherit",
    env: { ...process.env, TZ: "Europe/Berlin" }, // one with summer time, and the same everywhere
  });
  process.exitCode = status ?? 1;
} finally {
  rmSync(outdir, { recursive: true });
}
