// Holds the published TypeScript types against the engine's table of operations and options.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { root } from "./support/fixtures.mjs";

const inPackage = (file) => join(root, "bindings-wasm", file);

async function describeOperations() {
  // The package does not export this operation, and Node would read glue.js as CommonJS.
  const source = readFileSync(inPackage("build/glue.js"), "base64");
  const glue = await import(`data:text/javascript;base64,${source}`);
  const { memory } = glue.initSync({ module: readFileSync(inPackage("dist/kubepatch.wasm")) });
  // A request of five words and no strings, whose options are null.
  const [words, address] = [[5, 0, 0, 0, 3], glue.resize_inbox_words(5)];
  new Int32Array(memory.buffer, address).set(words);
  return JSON.parse(glue.Schema.builtin().run(glue.Operation.named("describe")));
}

const operations = await describeOperations();

const entry = inPackage("dist/index.d.ts");
const program = ts.createProgram([entry], { strict: true, types: [], lib: ["lib.es2022.d.ts"] });
const checker = program.getTypeChecker();
const exported = new Map(
  checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .map((symbol) => [symbol.name, symbol]),
);
const signaturesOf = (name) => checker.getTypeOfSymbol(exported.get(name)).getCallSignatures();

/** An option's type, in the words of the table. */
function takes(symbol) {
  const declared = checker.getTypeOfSymbol(symbol);
  const type = (checker.getBaseConstraintOfType(declared) ?? declared).getNonNullableType();
  if (checker.isTypeAssignableTo(type, checker.getStringType())) return "a string";
  return {
    boolean: "true or false",
    "readonly string[]": "an array of strings",
    "string | Date": "RFC 3339 text or a valid Date",
  }[checker.typeToString(type)];
}

function optionsOf(name, parameters) {
  // contentType takes its one option as an argument.
  if (name === "contentType") return parameters;
  const options = parameters.find((parameter) => parameter.name === "options");
  if (!options) return [];
  const all = checker.getTypeOfSymbol(options).getNonNullableType().getProperties();
  assert.ok(all.some((option) => option.name === "schema"));
  return all.filter((option) => !["schema", "snapshot"].includes(option.name));
}

test("the package's functions are the engine's operations", () => {
  const functions = [...exported.keys()].filter((name) => signaturesOf(name).length > 0);
  assert.deepEqual(functions.sort(), operations.map(({ name }) => name).sort());
});

for (const { name, documents, options } of operations) {
  test(`${name} has the documents and options of the table`, () => {
    // combine reads `type` only to refuse any but the default.
    const expected = options.filter((option) => !(name === "combine" && option.name === "type"));
    for (const { parameters } of signaturesOf(name)) {
      // check takes its later documents by name, among its options.
      const all = optionsOf(name, parameters);
      const named = all.filter((option) => documents.includes(option.name));
      const typed = all.filter((option) => !named.includes(option));
      assert.deepEqual(
        Object.fromEntries(typed.map((option) => [option.name, takes(option)])),
        Object.fromEntries(expected.map((option) => [option.name, option.takes])),
      );
      const inputs = parameters.filter((one) => one.name !== "options" && !typed.includes(one));
      assert.deepEqual(
        [...inputs, ...named].map((input) => input.name),
        documents.map((document) => (document === "obj" ? "object" : document)),
      );
    }
  });
}
