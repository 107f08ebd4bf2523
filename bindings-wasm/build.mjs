// Builds the npm package into dist/.
//   --quick  builds the engine sooner, and larger
//   --js     keeps the engine of the last build, and builds only the TypeScript

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { rustEnvironment, TARGET } from "./toolchain.mjs";

const require = createRequire(import.meta.url);
const here = dirname(fileURLToPath(import.meta.url));
const root = dirname(here);
const dist = join(here, "dist");
const profile = process.argv.includes("--quick") ? "quick" : "wasm";

/** Each WebAssembly module, and the entry points that use it. */
const ENGINES = [
  {
    compiled: "kubepatch_wasm.wasm",
    glue: "build",
    wasmFile: "kubepatch.wasm",
    entries: ["index", "pulumi", "cdk8s"],
    wrapper: "node.mjs",
  },
  {
    compiled: "examples/lite.wasm",
    glue: "build/lite",
    wasmFile: "lite.wasm",
    entries: ["lite"],
    wrapper: "lite-node.mjs",
  },
  {
    compiled: "examples/testing.wasm",
    glue: "build/testing",
    glueImport: "#testing-glue",
    wasmFile: "testing.wasm",
    entries: ["testing"],
    wrapper: "testing-node.mjs",
    isOnlyForNode: true,
  },
];

/** Runs a program and gives its output. npm reads our own output when it packs, so that stays empty. */
function run(program, args, env = process.env) {
  const stdio = ["ignore", "pipe", "inherit"];
  return execFileSync(program, args, { cwd: root, env, stdio, encoding: "utf8" }).trim();
}

function compile() {
  const env = rustEnvironment();
  const flags = [
    "-Ctarget-feature=+simd128",
    // The usual 325 would leave the module no room under its limit. The engine forces the inlining of
    // its hottest helpers, so this bounds only the rest. `opt-level = "z"` is much slower.
    "-Cllvm-args=-inlinehint-threshold=155",
    // Keeps the builder's folders out of the module.
    `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=cargo`,
  ];
  const targets = ["-p", "kubepatch-wasm", "--lib", "--examples", "--target", TARGET];
  run("cargo", ["build", "--locked", ...targets, "--profile", profile], {
    ...env,
    CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f"),
  });
  const metadata = JSON.parse(run("cargo", ["metadata", "--no-deps", "--format-version=1"], env));
  for (const { compiled, glue } of ENGINES) {
    const module = join(metadata.target_directory, TARGET, profile, compiled);
    run(
      "cargo",
      ["run", "--locked", "-p", "kubepatch-bindgen", "--", module, join(here, glue)],
      env,
    );
  }
}

async function bundle({ entries, glue, glueImport = "#glue", wasmFile, isOnlyForNode }) {
  const wasm = join(here, glue, "glue_bg.wasm");
  const common = {
    absWorkingDir: here,
    entryPoints: entries.map((entry) => `js/${entry}.ts`),
    outdir: dist,
    bundle: true,
    target: "es2022",
    // The other entries import the package by name, so that they share its error class.
    external: ["kubepatch", "cdk8s", "@pulumi/pulumi"],
    tsconfigRaw: {},
  };
  const alias = (source) => ({ [glueImport]: `./${glue}/glue.js`, "#wasm": `./js/${source}.ts` });
  await build({
    ...common,
    platform: "node",
    inject: ["js/node-globals.ts"],
    outExtension: { ".js": ".cjs" },
    alias: alias("wasm-file"),
    define: { WASM_FILE: JSON.stringify(wasmFile) },
  });
  copyFileSync(wasm, join(dist, wasmFile));
  if (isOnlyForNode) return;
  await build({
    ...common,
    format: "esm",
    outExtension: { ".js": ".mjs" },
    alias: alias("wasm-inline"),
    define: { WASM_BASE64: JSON.stringify(readFileSync(wasm, "base64")) },
  });
}

/**
 * Node's `import` must get the CommonJS build too, or there would be two error classes. Requiring
 * it spares Node from scanning the file for its exports, which would be a sixth of start-up.
 */
function wrapForImport({ entries: [entry], wrapper }) {
  const names = Object.keys(require(join(dist, `${entry}.cjs`))).join(", ");
  const lines = [
    'import { createRequire } from "node:module";',
    "const require = createRequire(import.meta.url);",
    `export const { ${names} } = require("./${entry}.cjs");`,
  ];
  writeFileSync(join(dist, wrapper), `${lines.join("\n")}\n`);
}

function declareTypes() {
  const typescript = dirname(require.resolve("typescript/package.json"));
  const args = [join(typescript, "bin", "tsc"), "-p", here];
  execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });
}

if (!process.argv.includes("--js")) compile();
rmSync(dist, { recursive: true, force: true });
for (const engine of ENGINES) {
  await bundle(engine);
  wrapForImport(engine);
}
declareTypes();
