// Builds the playground into dist/, from the npm package's own build.
//   --serve [PORT]  then serves it on loopback

import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build, context } from "esbuild";

const here = dirname(fileURLToPath(import.meta.url));
const root = dirname(here);
const dist = join(here, "dist");
const { values: flags, positionals } = parseArgs({
  options: { serve: { type: "boolean" } },
  allowPositionals: true,
});

/** The releases that the engine knows, newest first. */
function releases() {
  const list = readFileSync(join(root, "schemas/generate/releases.txt"), "utf8");
  return list.match(/^\d+\.\d+/gm).reverse();
}

async function bundle(entry) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [join(here, entry)],
    bundle: true,
    minify: true,
    target: "es2022",
    loader: { ".yaml": "text" },
    define: { RELEASES: JSON.stringify(releases()) },
    metafile: true,
    write: false,
  });
  return { code: outputFiles[0].text, sources: Object.keys(metafile.inputs) };
}

/** The licence of kubepatch, and of each npm package that is in the bundles. */
function licences(sources) {
  const packages = sources.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
  const sections = [".", ...new Set(packages.filter(Boolean))].map((path) => {
    const folder = join(root, path);
    const { name } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
    return `== ${name} ==\n\n${readFileSync(join(folder, file), "utf8")}`;
  });
  return sections.join("\n");
}

const page = await bundle("src/page/main.ts");
const worker = await bundle("src/worker/main.ts");

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
for (const file of ["index.html", "style.css"]) copyFileSync(join(here, file), join(dist, file));
writeFileSync(join(dist, "page.js"), page.code);
// A worker that is made from text obeys the page's Content-Security-Policy, and starts again with
// no request. One that is made from a URL does neither.
writeFileSync(join(dist, "worker.js"), `var WORKER_SOURCE = ${JSON.stringify(worker.code)};\n`);
writeFileSync(join(dist, "licences.txt"), licences([...page.sources, ...worker.sources]));

if (flags.serve) {
  const server = await context({});
  const chosen = positionals.length > 0 ? { port: Number(positionals[0]) } : {};
  const { port } = await server.serve({ host: "127.0.0.1", servedir: dist, ...chosen });
  console.log(`The playground is at http://127.0.0.1:${port}/ until you press Ctrl+C.`);
}
