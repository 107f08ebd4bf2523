// Run by packaging.test.mjs under Jest, which gives it globals and a module loader of its own.

const { ConflictError, diff, loadYaml, serverSideApply } = require("kubepatch");
const { overlay } = require("kubepatch/pulumi");

const text = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: é}}";

test("the package works", () => {
  const [manifest] = loadYaml(text);
  const edited = { ...manifest, data: { a: "2" } };
  expect(diff(manifest, edited)).toStrictEqual({ data: { a: "2" } });
  expect(require("kubepatch/lite").diff(manifest, manifest)).toStrictEqual({});
  const live = serverSideApply(null, manifest, { fieldManager: "first" });
  expect(() => serverSideApply(live, edited, { fieldManager: "second" })).toThrow(ConflictError);
});

test("an overlay works", () => {
  const [manifest] = loadYaml(Buffer.from(`\ufeff${text}`, "utf16le"));
  overlay({ kind: "ConfigMap" }, { data: { b: "2" } })(manifest, {});
  expect(manifest.data).toStrictEqual({ a: "é", b: "2" });
});

test("a cluster answers", async () => {
  const cluster = await require("kubepatch/testing").Cluster.start();
  cluster.seed(text, Buffer.from(text), loadYaml(text));
  const { users } = JSON.parse(require("node:fs").readFileSync(cluster.kubeconfig, "utf8"));
  const headers = { authorization: `Bearer ${users[0].user.token}` };
  const url = `${cluster.url}/api/v1/namespaces/default/configmaps/a`;
  const response = await new Promise((resolve) =>
    require("node:http").get(url, { headers }, resolve),
  );
  expect(response.statusCode).toBe(200);
  await cluster.close();
});
