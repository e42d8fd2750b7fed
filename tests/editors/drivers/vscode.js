// VS Code, as code-server on the loopback address, in headless Chromium.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";

import { chromium } from "playwright-core";

import { PATIENCE_MS, repeat, repository, run, until } from "../support.js";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  // Or words from other files would pass for the server's completions.
  "editor.wordBasedSuggestions": "off",
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
};

const BROWSER_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export class VsCode {
  static async start(sandbox, extensions) {
    const editor = Object.assign(new VsCode(), { sandbox });
    try {
      sandbox.write(path.join(sandbox.home, "code/User/settings.json"), JSON.stringify(SETTINGS));
      await editor.serve(extensions);
      const executablePath = (await run("sh", ["-c", "command -v chromium"])).trim();
      editor.browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
      editor.page = await editor.browser.newPage({ viewport: { width: 1280, height: 720 } });
      editor.page.setDefaultTimeout(PATIENCE_MS);
      await editor.page.goto(`${editor.url}?folder=${sandbox.workspace}`);
      await editor.page.locator(".explorer-folders-view").waitFor({ state: "attached" });
    } catch (error) {
      await editor.quit();
      throw error;
    }
    return editor;
  }

  async serve(extensions) {
    const { home } = this.sandbox;
    const env = { ...this.sandbox.env, EXTENSIONS_GALLERY: "{}" };
    const flags = ["--user-data-dir", `${home}/code`, "--extensions-dir", `${home}/extensions`];
    flags.push("--disable-telemetry", "--disable-update-check");
    await run("code-server", [...flags, ...extensions.flatMap((file) => ["--install-extension", file])], { env });

    flags.push("--bind-addr", "127.0.0.1:0", "--auth", "none");
    this.process = spawn("code-server", flags, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    let log = "";
    this.process.stdout.on("data", (chunk) => (log += chunk));
    const address = /http:\/\/127\.0\.0\.1:\d+\//;
    this.url = address.exec(await until(() => log, address))[0];
  }

  /** Replaces the workspace's settings. */
  configure(settings) {
    this.sandbox.write(".vscode/settings.json", JSON.stringify(settings));
  }

  /** All of the extension's log. Its panel holds only the lines that are in view. */
  log() {
    const files = fs.globSync(`${this.sandbox.home}/code/logs/**/lifecycle-ls.log`);
    return files.map((file) => fs.readFileSync(file, "utf8")).join("");
  }

  /** The text of everything that matches, without waiting for it. */
  async text(selector) {
    return (await this.page.locator(selector).allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
  }

  /** Enters something in the quick-open box, once its chosen row is the expected one. */
  async pick(entry, row) {
    const input = this.page.locator(".quick-input-box input");
    await repeat(
      async () => {
        // Once open, the box covers its button.
        if (!(await input.isVisible())) {
          await this.page.locator(".command-center-center").click();
        }
        await input.fill("");
        await input.fill(entry);
      },
      () => this.text(".quick-input-widget:visible .monaco-list-row.focused"),
      row,
    );
    await input.press("Enter");
    await this.page.mouse.move(0, 0);
  }

  command(title) {
    return this.pick(`>${title}`, new RegExp(`^${title}`));
  }

  async open(file) {
    await this.pick(this.sandbox.path(file), new RegExp(path.basename(file)));
    await until(() => this.activeFile(), this.sandbox.path(file));
  }

  /** Leaves the folder for a window that holds only this file. */
  async openAlone(file) {
    const payload = JSON.stringify([["openFile", `vscode-remote://${new URL(this.url).host}${file}`]]);
    await this.page.goto(`${this.url}?${new URLSearchParams({ ew: "true", payload })}`);
    await until(() => this.activeFile(), file);
  }

  async activeFile() {
    const editors = this.page.locator(".editor-group-container.active .editor-instance > .monaco-editor");
    const [uri] = await editors.evaluateAll((all) => all.map((editor) => editor.dataset.uri));
    return uri && decodeURIComponent(new URL(uri).pathname);
  }

  goTo({ line, before }) {
    return this.pick(`:${line}:${before.length + 1}`, new RegExp(`line ${line}\\b`));
  }

  async type(text) {
    await this.page.keyboard.type(text);
    await this.page.keyboard.press("Escape");
  }

  undo() {
    return this.page.keyboard.press("Control+z");
  }

  saveAll() {
    return this.command("File: Save All Files");
  }

  errors() {
    return this.page.locator(".editor-instance .squiggly-error").count();
  }

  async codeAction(title) {
    const { keyboard } = this.page;
    const ask = () => keyboard.press("Escape").then(() => keyboard.press("Control+."));
    await repeat(ask, () => this.text(".action-widget .monaco-list-row"), new RegExp(title));
    await until(async () => {
      const row = await this.text(".action-widget .monaco-list-row.focused");
      await keyboard.press(row.includes(title) ? "Enter" : "ArrowDown");
      return row;
    }, new RegExp(title));
  }

  async rename(name) {
    await this.page.keyboard.press("F2");
    const input = this.page.locator(".rename-box input:visible");
    await input.fill(name);
    await input.press("Enter");
  }

  /** Answers the input box or the picker whose text matches. */
  async answer(question, text) {
    await until(() => this.text(".quick-input-widget:visible"), question);
    const input = this.page.locator(".quick-input-box input");
    await input.fill(text);
    await input.press("Enter");
  }

  inlayHints() {
    return this.text(".editor-instance .view-line");
  }

  async hover(expected) {
    const { keyboard } = this.page;
    const ask = () => keyboard.press("Control+k").then(() => keyboard.press("Control+i"));
    await repeat(ask, () => this.text(".monaco-hover:visible"), expected);
    await this.screenshot(`hover ${expected.source}`);
    await keyboard.press("Escape");
  }

  async complete(typed, expected) {
    const { keyboard } = this.page;
    await keyboard.type(typed);
    await repeat(
      () => keyboard.press("Control+Space"),
      () => this.text(".suggest-widget.visible .monaco-list-row"),
      expected,
    );
    await this.screenshot("completion");
    await keyboard.press("Escape");
  }

  /** The page inside the graph panel. */
  graph() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  async screenshot(name) {
    const folder = path.join(repository, "target/screenshots");
    fs.mkdirSync(folder, { recursive: true });
    await this.page.screenshot({ path: path.join(folder, `${name.replaceAll(/\W+/g, "-")}.png`) });
  }

  async quit() {
    // Leaving the page shuts the extension down; closing the browser alone would not.
    await this.page?.goto("about:blank");
    await this.browser?.close();
    if (this.process?.exitCode === null) {
      const exited = once(this.process, "exit");
      process.kill(-this.process.pid, "SIGKILL");
      await exited;
    }
  }
}
