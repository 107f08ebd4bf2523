// Finds a Rust toolchain that builds for WebAssembly. When there is none, it adds the target with
// rustup, or else installs Rust under .tools/. It needs no shell, so that it also runs on Windows.

import { spawnSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const TARGET = "wasm32-unknown-unknown";

const tools = process.env.KUBEPATCH_TOOLS ?? fileURLToPath(new URL("../.tools", import.meta.url));
const ownRust = join(tools, "rust");

function hasTarget(env) {
  const args = ["--print", "target-libdir", "--target", TARGET];
  const { status, stdout } = spawnSync("rustc", args, { env, encoding: "utf8" });
  return status === 0 && existsSync(stdout.trim());
}

/** Progress goes to standard error, because npm reads our output when it packs. */
const succeeds = (program, args) =>
  spawnSync(program, args, { stdio: ["ignore", 2, 2] }).status === 0;

function installOwnRust() {
  const channel = ["--override-channels", "--channel", "conda-forge"];
  const packages = ["rust=1.96", `rust-std-${TARGET}=1.96`];
  const args = ["create", "--yes", "--quiet", "--prefix", ownRust, ...channel, ...packages];
  if (succeeds("micromamba", args)) return true;
  // Half an installation would pass for a whole one next time.
  rmSync(ownRust, { recursive: true, force: true });
  return false;
}

/** The environment in which `cargo` can build for WebAssembly. */
export function rustEnvironment() {
  const usual = process.env;
  const folders = [join(ownRust, "bin"), join(ownRust, "Library", "bin"), usual.PATH];
  const own = { ...usual, PATH: folders.join(delimiter) };
  if (hasTarget(usual)) return usual;
  if (hasTarget(own)) return own;
  if (succeeds("rustup", ["target", "add", TARGET]) && hasTarget(usual)) return usual;
  if (installOwnRust() && hasTarget(own)) return own;
  console.error(`Building the npm package needs Rust with the ${TARGET} target. Either
  - install rustup (https://rustup.rs) and run: rustup target add ${TARGET}
  - or install micromamba (https://mamba.readthedocs.io) and run this again.`);
  process.exit(1);
}
