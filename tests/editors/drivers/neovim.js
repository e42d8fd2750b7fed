// Headless Neovim, driven with keys over its RPC channel.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";

import { attach } from "neovim";

import { repeat, until } from "../support.js";

/** Without a logger of its own, the library takes over `console`. */
const logger = { level: "error", debug() {}, info() {}, warn() {}, error: console.error };

export class Neovim {
  /** `init` is the text of the user's init.lua. */
  static async start(sandbox, init) {
    sandbox.write(path.join(sandbox.config, "nvim/init.lua"), init);
    const proc = spawn("nvim", ["--embed", "--headless", "-n"], { cwd: sandbox.workspace, env: sandbox.env });
    await once(proc, "spawn");
    const editor = Object.assign(new Neovim(), { sandbox, proc, rpc: attach({ proc, options: { logger } }) });
    await until(() => editor.lua("return vim.v.vim_did_enter"), 1);
    return editor;
  }

  lua(code, ...args) {
    return this.rpc.lua(code, args);
  }

  async open(file) {
    await this.lua("vim.cmd.edit(vim.fn.fnameescape(...))", this.sandbox.path(file));
  }

  attached() {
    return this.lua("return #vim.lsp.get_clients({ bufnr = 0, name = 'lifecycle_ls' }) == 1");
  }

  goTo({ line, before }) {
    return this.lua("vim.api.nvim_win_set_cursor(0, { ... })", line, Buffer.byteLength(before));
  }

  type(text) {
    return this.lua("vim.cmd.normal('i' .. ...)", text);
  }

  undo() {
    return this.lua("vim.cmd.normal('u')");
  }

  saveAll() {
    return this.rpc.command("silent wall");
  }

  errors() {
    return this.lua("return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })");
  }

  async codeAction(title) {
    await until(() => this.attached());
    const choose = `
      local wanted = ...
      vim.g.offered = ''
      vim.ui.select = function(items, _, done)
        local titles = vim.tbl_map(function(item) return item.action.title end, items)
        vim.g.offered = table.concat(titles, '\\n')
        done(vim.iter(items):find(function(item) return item.action.title:find(wanted, 1, true) end))
      end
      vim.cmd.normal('gra')`;
    await repeat(
      () => this.lua(choose, title),
      () => this.rpc.getVar("offered"),
      new RegExp(title),
    );
  }

  async rename(name) {
    await until(() => this.attached());
    await this.lua("local name = ...; vim.ui.input = function(_, done) done(name) end; vim.cmd.normal('grn')", name);
  }

  /** Each entry as `file:line: text`. */
  quickfix() {
    return this.lua(`
      return vim.iter(vim.fn.getqflist()):map(function(item)
        return ('%s:%d: %s'):format(vim.fs.basename(vim.fn.bufname(item.bufnr)), item.lnum, item.text)
      end):join('\\n')`);
  }

  inlayHints() {
    return this.lua(`
      local shown = {}
      for _, hint in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
        local label = hint.inlay_hint.label
        shown[#shown + 1] = type(label) == 'string' and label
          or vim.iter(label):map(function(part) return part.value end):join('')
      end
      return table.concat(shown, '\\n')`);
  }

  async hover(expected) {
    await until(() => this.attached());
    await this.rpc.input("K");
    const float = `
      local window = vim.b.lsp_floating_preview
      return window and table.concat(vim.fn.getbufline(vim.fn.winbufnr(window), 1, '$'), '\\n') or ''`;
    await until(() => this.lua(float), expected);
  }

  async complete(typed, expected) {
    await until(() => this.attached());
    await this.rpc.input(`i${typed}<C-x><C-o>`);
    await until(() => this.lua("return vim.inspect(vim.fn.complete_info({ 'items' }).items)"), expected);
    await this.rpc.input("<C-e><Esc>");
    await until(async () => (await this.rpc.mode).mode, "n");
  }

  async health() {
    await this.rpc.command("checkhealth lifecycle-ls");
    const report = await until(() => this.lua("return table.concat(vim.fn.getline(1, '$'), '\\n')"), /log:|ERROR/);
    await this.rpc.command("bwipeout");
    return report;
  }

  async quit() {
    const exited = once(this.proc, "exit");
    this.rpc.notify("nvim_input", ["<Esc>:qall!<CR>"]);
    await exited;
  }
}
