import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import { Neovim } from "./drivers/neovim.js";
import { editEnvironment, everyEditor, faultShowsAndClears, propagates } from "./scenarios.js";
import { repository, run, Sandbox, until } from "./support.js";

const shipped = path.join(repository, "editors/neovim");

/** Installs the plugin with Neovim's own manager, from a repository that holds what we ship. */
async function withPlugin(sandbox) {
  const origin = path.join(sandbox.home, "lifecycle-ls");
  fs.cpSync(shipped, path.join(origin, "editors/neovim"), { recursive: true });
  await sandbox.commit(origin);
  return Neovim.start(
    sandbox,
    `vim.pack.add({ 'file://${origin}' }, {
       confirm = false,
       load = function(plugin) vim.opt.runtimepath:append(plugin.path .. '/editors/neovim') end,
     })
     vim.lsp.inlay_hint.enable()
     vim.lsp.codelens.enable()`,
  );
}

/** Starts Neovim for one test, with only the lsp/ file copied. */
async function withOneFile(t) {
  const sandbox = new Sandbox();
  sandbox.putServerOnPath();
  fs.cpSync(path.join(shipped, "lsp/lifecycle_ls.lua"), path.join(sandbox.config, "nvim/lsp/lifecycle_ls.lua"));
  const editor = await Neovim.start(sandbox, "vim.lsp.enable('lifecycle_ls')");
  t.after(() => editor.quit().then(() => sandbox.remove()));
  return editor;
}

describe("Neovim, with the plugin", () => {
  const sandbox = new Sandbox();
  let editor;
  before(async () => {
    sandbox.putServerOnPath();
    await run("git", ["init", sandbox.workspace]);
    editor = await withPlugin(sandbox);
  });
  after(async () => {
    await editor?.quit();
    sandbox.remove();
  });

  everyEditor(() => editor);

  test("the code lens lists the resources that inherit the flag", async () => {
    sandbox.addModule("app", "lens");
    await editor.open("lens/main.tf");
    const lenses = () => editor.lua("return vim.lsp.codelens.get({ bufnr = 0 })");
    await until(async () => (await lenses())[0]?.lens.command?.title, /2/);
    await editor.goTo({ line: (await lenses())[0].lens.range.start.line + 1, before: "" });
    await editor.rpc.input("grx");
    await until(() => editor.quickfix(), /"suffix".*\n.*"template"/);
    await editor.lua("vim.cmd.cclose()");
  });

  test("the pending changes go to the quickfix list, and so does a base that cannot be read", async () => {
    const list = async (base, expected) => {
      await editor.rpc.command(`LifecycleChanges ${base}`);
      await until(() => editor.quickfix(), expected);
      await editor.lua("vim.cmd.cclose()");
    };
    await editEnvironment(editor, "list", "app/envs/prod.tfvars", "west");
    await until(() => editor.attached());
    await list("no-such-branch", /Cannot read no-such-branch/);
    await list("HEAD", /prod\.tfvars:1: app@prod: terraform_data\.orders will be replaced, because .*var\.zone/);
  });

  test("Terraform's JSON is checked, and other JSON is left alone", async () => {
    sandbox.write("json/package.json", "{}");
    sandbox.write("json/main.tf.json", '{"resource": {"terraform_data": {"a": {"lifecycle": {"nope": true}}}}}');
    await editor.open("json/package.json");
    await editor.open("json/main.tf.json");
    await until(() => editor.errors(), 1);
    await editor.open("json/package.json");
    assert.equal(await editor.attached(), false);
  });

  test(":checkhealth finds the server, and says when it is missing", async () => {
    sandbox.addModule("app", "health");
    await editor.open("health/main.tf");
    await until(() => editor.attached());
    const report = await editor.health();
    assert.match(report, /OK lifecycle-ls \d[^]*OK \.tofu[^]*OK running for .*infra/);
    assert.doesNotMatch(report, /ERROR|WARNING/);

    fs.rmSync(path.join(sandbox.bin, "lifecycle-ls"));
    await editor.lua("vim.env.PATH = ...", sandbox.bin);
    assert.match(await editor.health(), /ERROR `lifecycle-ls` was not found/);
  });
});

describe("Neovim, with one copied file and no project root", () => {
  test("a .tofu file is checked", async (t) => {
    const editor = await withOneFile(t);
    editor.sandbox.addModule("tofu", "tofu");
    await editor.open("tofu/main.tofu");
    await until(() => editor.errors(), 1);
  });

  test("a new, empty .tf file is checked", async (t) => {
    const editor = await withOneFile(t);
    await editor.open("new.tf");
    await editor.type('resource "terraform_data" "a" {\nlifecycle {\nnope = true\n}\n}');
    await until(() => editor.errors(), 1);
  });

  test("settings reach the server", async (t) => {
    const editor = await withOneFile(t);
    await editor.lua("vim.lsp.config('lifecycle_ls', { settings = { ['lifecycle-ls'] = { dialect = 'terraform' } } })");
    editor.sandbox.addModule("enabled", "enabled");
    await editor.open("enabled/main.tf");
    await until(() => editor.errors(), 1);
  });

  for (const tool of ["terraform", "tofu"]) {
    test(`after the propagation, ${tool} plans no changes`, async (t) => {
      const editor = await withOneFile(t);
      editor.sandbox.addModule("app", "app");
      const real = (...args) => run(tool, [...args, "-no-color"], { cwd: editor.sandbox.path("app") });
      await real("init");
      await real("apply", "-auto-approve");

      await faultShowsAndClears(editor, "app/main.tf");
      await propagates(editor, "app");

      assert.match(await real("plan", "-detailed-exitcode"), /No changes/);
      await real("fmt", "-check");
    });
  }
});
