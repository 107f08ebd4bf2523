// Serves the built site from a sub-path, as GitHub Pages does, and opens it in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const DIST = fileURLToPath(new URL("../dist", import.meta.url));
const SUB_PATH = "/kubepatch/playground/";
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript" };

const executablePath = [process.env.CHROME_BIN, "chromium", "chromium-browser", "google-chrome"]
  .filter(Boolean)
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => resolve(folder, name)))
  .find(existsSync);

export const skip = !executablePath && !process.env.CI && "install Chromium, or set CHROME_BIN";

async function serve(onRequest) {
  const server = createServer(({ url }, response) => {
    onRequest(url);
    const file = readdirSync(DIST).find(
      (name) => url === SUB_PATH + name.replace("index.html", ""),
    );
    if (!file) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": TYPES[extname(file)] ?? "text/plain" });
    response.end(readFileSync(join(DIST, file)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** The page, driven as a user drives it. */
export class Playground {
  /** What the server was asked for. */
  served = [];
  /** What the browser asked anybody for, once the page had loaded. */
  lateRequests = [];
  /** Uncaught errors, and whatever the policy blocked. */
  errors = [];

  async open() {
    assert.ok(executablePath, "CI needs Chromium");
    this.server = await serve((url) => this.served.push(url));
    this.url = `http://127.0.0.1:${this.server.address().port}${SUB_PATH}`;
    const args = ["--disable-gpu", "--disable-quic"];
    this.browser = await chromium.launch({ executablePath, args });
    this.page = await this.browser.newPage({ viewport: { width: 1360, height: 860 } });
    this.page.setDefaultTimeout(120_000);
    this.page.on("pageerror", (error) => this.errors.push(error.message));
    this.page.on("console", (line) => line.type() === "error" && this.errors.push(line.text()));
    await this.page.goto(this.url);
    this.page.on("request", (request) => {
      if (!/^(blob|data):/.test(request.url())) this.lateRequests.push(request.url());
    });
  }

  async close() {
    await this.browser?.close();
    this.server?.close();
  }

  example(title) {
    return this.page.locator("#examples button", { hasText: title }).click();
  }

  editor(input) {
    return this.page.locator(`[data-input="${input}"] .cm-content`);
  }

  async paste(input, text) {
    await this.editor(input).press("ControlOrMeta+a");
    await this.page.keyboard.press("Delete");
    await this.editor(input).evaluate((editor, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    }, text);
  }

  /** The headline, once the page has answered the last change. */
  async headline() {
    await this.page.waitForFunction(() => document.querySelector('#answer[aria-busy="false"]'));
    return this.page.locator("#headline strong").textContent();
  }

  /** The text of each element that the selector finds in the answer. */
  async texts(selector) {
    await this.headline();
    return this.page.locator(`#answer ${selector}`).allTextContents();
  }

  /** The lines of an editor that are marked as errors. */
  async marked(input) {
    await this.headline();
    const lines = this.editor(input).locator(".cm-line:has(.cm-lintRange-error)");
    return (await lines.allTextContents()).map((line) => line.trim());
  }

  async share() {
    await this.page.click("#share");
    await this.page.waitForFunction(() => !document.body.textContent.includes("Making the link"));
    const link = await this.page.inputValue("#share-link");
    const note = await this.page.textContent("#share-note");
    await this.page.keyboard.press("Escape");
    return { link, note };
  }
}
