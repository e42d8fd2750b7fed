// Helix has no headless mode, so it runs in a tmux server of its own and its screen is read.
import fs from "node:fs";
import path from "node:path";

import { repeat, repository, run, until } from "../support.js";

/** The chosen row of a menu differs only in colour, so the theme gives it one that nothing else has. */
const THEME = 'inherits = "default"\n"ui.menu.selected" = { fg = "white", bg = "#010203" }\n';
const SELECTED = "48;2;1;2;3m";

const SETTINGS = `theme = "test"
[editor]
true-color = true
statusline.diagnostics = ["error"]`;

export class Helix {
  static async start(sandbox) {
    const config = path.join(sandbox.config, "helix");
    fs.cpSync(path.join(repository, "editors/helix"), config, { recursive: true });
    sandbox.write(`${config}/config.toml`, sandbox.read(`${config}/config.toml`).replace("[editor]", SETTINGS));
    sandbox.write(`${config}/themes/test.toml`, THEME);
    await run("hx", ["--version"]);

    const editor = Object.assign(new Helix(), { sandbox });
    await editor.tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", sandbox.workspace, "hx");
    await until(() => editor.statusLine(), /NOR +\[scratch\]/);
    return editor;
  }

  tmux(...args) {
    const socket = path.join(this.sandbox.home, "tmux");
    return run("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], { env: this.sandbox.env });
  }

  screen() {
    return this.tmux("capture-pane", "-p");
  }

  async statusLine() {
    return (await this.screen()).split("\n").findLast((line) => /^ (NOR|INS) /.test(line)) ?? "";
  }

  keys(text) {
    return this.tmux("send-keys", "-l", text);
  }

  /** A terminal reads Escape and a quick next key as Alt and that key. This encoding of it cannot be misread. */
  escape() {
    return this.keys("\x1b[27u");
  }

  async open(file) {
    await this.keys(`:open ${file}\r`);
    await until(async () => (await this.statusLine()).includes(file));
  }

  async goTo({ line, before }) {
    const characters = [...before].length;
    await this.keys(`${line}Ggh${"l".repeat(characters)}`);
    await until(() => this.statusLine(), new RegExp(` ${line}:${characters + 1}\\s*$`));
  }

  async type(text) {
    await this.keys(`i${text}`);
    await this.escape();
  }

  undo() {
    return this.keys("u");
  }

  saveAll() {
    return this.keys(":write-all\r");
  }

  async errors() {
    return Number(/● (\d+)/.exec(await this.statusLine())?.[1] ?? 0);
  }

  async selectedRow() {
    const rows = (await this.tmux("capture-pane", "-p", "-e")).split("\n");
    return rows.find((row) => row.includes(SELECTED))?.split(SELECTED)[1] ?? "";
  }

  async codeAction(title) {
    await repeat(
      () => this.keys(" a"),
      () => this.selectedRow(),
      /./,
    );
    await until(async () => {
      const row = await this.selectedRow();
      if (!row.includes(title)) {
        await this.tmux("send-keys", "Down");
        await until(async () => (await this.selectedRow()) !== row);
      }
      return row;
    }, new RegExp(title));
    await this.keys("\r");
  }

  async rename(name) {
    await this.keys(" r");
    await until(() => this.screen(), /rename-to:/);
    await this.keys(`\x15${name}\r`);
  }

  /** What an edit replaces is a diagnostic here, at the end of its line. */
  inlayHints() {
    return this.screen();
  }

  async hover(expected) {
    await repeat(
      () => this.keys(" k"),
      () => this.screen(),
      expected,
    );
    await this.escape();
  }

  async complete(typed, expected) {
    await this.keys(`i${typed}`);
    await repeat(
      () => this.tmux("send-keys", "C-x"),
      () => this.screen(),
      expected,
    );
    await this.escape();
    await this.escape();
  }

  quit() {
    return this.tmux("kill-server");
  }
}
