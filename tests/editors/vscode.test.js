import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, describe, test } from "node:test";

import { VsCode } from "./drivers/vscode.js";
import { everyEditor, faultShowsAndClears } from "./scenarios.js";
import { repository, run, Sandbox, server, until } from "./support.js";

const extension = path.join(repository, "editors/vscode");
const build = new Sandbox();
const vsix = build.path("lifecycle-ls.vsix");
const LANGUAGE = "#status\\.editor\\.mode";
const TOAST = ".notifications-toasts .notification-list-item-message";

before(() => run("npm", ["--prefix", extension, "run", "package", "--", "--binary", server, "--out", vsix]));
after(() => build.remove());

/** One window for a group of tests. Returns a function that gives it. */
function window(sandbox, prepare) {
  let editor;
  before(async () => {
    editor = await VsCode.start(sandbox, await prepare());
  });
  afterEach(async (t) => {
    if (!t.passed) {
      await editor.screenshot(`failed ${t.name}`);
    }
  });
  after(async () => {
    await editor?.quit();
    sandbox.remove();
  });
  return () => editor;
}

describe("VS Code, alone", () => {
  const sandbox = new Sandbox();
  sandbox.write(".vscode/settings.json", "{}");
  const current = window(sandbox, () => ({ extensions: [vsix] }));

  everyEditor(current);

  test("a file that no extension claims is highlighted", async () => {
    sandbox.addModule("app", "language");
    await current().open("language/main.tf");
    await until(() => current().text(LANGUAGE), /Terraform \(basic\)/);
  });

  test("the code lens shows the resources that inherit the flag", async () => {
    const editor = current();
    sandbox.addModule("app", "lens");
    await editor.open("lens/main.tf");
    await editor.page.locator(".codelens-decoration a", { hasText: "2" }).click();
    await until(() => editor.text(".peekview-widget .ref-tree"), /"suffix"[^]*"template"/);
    await editor.screenshot("lens");
    await editor.page.keyboard.press("Escape");
  });

  test("a setting takes effect at once, and findings return after a restart", async () => {
    const editor = current();
    sandbox.addModule("enabled", "settings");
    await editor.open("settings/main.tf");
    editor.configure({ "lifecycle-ls.dialect": "terraform" });
    await until(() => editor.errors(), 1);

    await editor.command("lifecycle-ls: Restart server");
    await editor.command("lifecycle-ls: Show log");
    await until(() => editor.log(), /Starting [^]*Starting [^]*\[info\] indexed/);
    await until(() => editor.text(".output-view .view-line"), /indexed/);
    await until(() => editor.errors(), 1);
    await editor.command("View: Toggle Panel Visibility");

    editor.configure({});
    await until(() => editor.errors(), 0);
  });

  test("a server that cannot start gets a clear message, and a corrected setting mends it", async () => {
    const editor = current();
    sandbox.addModule("tofu", "missing");
    await editor.open("missing/main.tofu");
    await until(() => editor.errors(), 1);

    editor.configure({ "lifecycle-ls.path": sandbox.path("absent") });
    await until(() => editor.text(TOAST), /cannot start: the program set in lifecycle-ls\.path was not found/);
    await until(() => editor.errors(), 0);
    await editor.screenshot("cannot-start");
    await editor.page.getByRole("button", { name: "Show Log" }).click();
    await until(() => editor.text(".output-view .view-line"), /infra\/absent/);
    await editor.command("View: Toggle Panel Visibility");

    editor.configure({ "lifecycle-ls.path": "git" });
    await until(() => editor.text(TOAST), /is some other program/);
    await editor.command("Notifications: Clear All Notifications");

    editor.configure({ "lifecycle-ls.path": server });
    await until(() => editor.errors(), 1);
  });

  describe("the graph", () => {
    const card = (address) => current().graph().locator(`.card[data-address="${address}"]`);
    const cards = () => current().graph().locator(".card").count();

    before(async () => {
      sandbox.addModule("app", "graph");
      await current().open("graph/main.tf");
      await current().command("lifecycle-ls: Show lifecycle graph");
    });

    test("marks written and inherited flags", async () => {
      await card("terraform_data.fleet").and(current().graph().locator(".written")).waitFor();
      assert.match(await card("random_id.suffix").innerText(), /inherits from terraform_data\.fleet/);
      assert.equal(await current().graph().locator(".card.inherited").count(), 2);
      assert.equal(await current().graph().locator(".edge.carries").count(), 2);
    });

    test("goes to the source on a click", async () => {
      await card("terraform_data.template").click();
      await until(() => current().activeFile(), sandbox.path("graph/template.tf"));
      await until(() => current().text("#status\\.editor\\.selection"), /Ln 6,/);
    });

    test("follows unsaved edits, and marks findings", async () => {
      await current().open("graph/main.tf");
      await current().goTo(sandbox.find("graph/main.tf", "_destroy"));
      await current().type("x");
      await until(() => card("terraform_data.fleet").innerText(), /unsupported-argument/);
      assert.equal(await current().graph().locator(".card.inherited").count(), 0);
      await current().undo();
      await until(() => card("random_id.suffix").innerText(), /inherits/);
    });

    test("follows the theme", async () => {
      const brightness = () =>
        card("random_id.suffix").evaluate((element) =>
          Number(/\d+/.exec(element.ownerDocument.defaultView.getComputedStyle(element).backgroundColor)),
        );
      assert.ok((await brightness()) < 64);
      await current().screenshot("graph-dark");
      current().configure({ "lifecycle-ls.path": server, "workbench.colorTheme": "Default Light Modern" });
      await until(async () => (await brightness()) > 192);
      await current().screenshot("graph-light");
    });

    test("keeps names as text, under a policy that allows only its own script and style", async () => {
      sandbox.write("graph/markup.tf", 'resource "terraform_data" "<b>bold</b>" {}\n');
      await until(() => current().graph().locator("#graph").innerText(), /terraform_data\.<b>bold<\/b>/);
      assert.equal(await current().graph().locator("#graph b").count(), 0);
      const policy = await current().graph().locator("meta[http-equiv]").getAttribute("content");
      assert.match(policy, /^default-src 'none'; script-src 'nonce-[\w-]+'; style-src 'nonce-[\w-]+';/);
      assert.doesNotMatch(policy, /http|\*|unsafe/);
    });

    test("says when a module is too large to draw whole, and filters it", async () => {
      const link = (i) => `resource "terraform_data" "n${i + 1}" {\n  input = terraform_data.n${i}.id\n}\n`;
      const chain = Array.from({ length: 999 }, (_, i) => link(i)).join("");
      sandbox.write("graph/markup.tf", `resource "terraform_data" "n0" {}\n${chain}`);
      await until(() => current().graph().locator("#status").innerText(), /Showing 150 of 1003 resources/);
      await current().graph().getByLabel("Marked only").check();
      await until(cards, 3);
      await current().graph().getByLabel("Marked only").uncheck();
      await current().graph().getByLabel("Filter by address").fill("n777");
      await card("terraform_data.n778").waitFor();
      assert.equal(await cards(), 3);
    });
  });

  test("a file is checked with no folder open", async () => {
    sandbox.addModule("tofu", "../lone");
    await current().openAlone(sandbox.path("../lone/main.tofu"));
    await until(() => current().errors(), 1);
  });
});

describe("VS Code, untrusted and beside an extension that owns .tf", () => {
  const sandbox = new Sandbox();
  const marker = path.join(sandbox.home, "chosen-binary-ran");

  const current = window(sandbox, async () => {
    // All that the OpenTofu extension, or HashiCorp's under another id, shares with ours: the claim to the files.
    const neighbour = {
      name: "neighbour",
      publisher: "test",
      version: "1.0.0",
      engines: { vscode: "^1.91.0" },
      contributes: { languages: [{ id: "opentofu", aliases: ["OpenTofu"], extensions: [".tf", ".tofu"] }] },
    };
    build.write("neighbour/package.json", JSON.stringify(neighbour));
    const flags = ["--no-dependencies", "--skip-license", "--allow-missing-repository", "--out", "../neighbour.vsix"];
    await run(`${extension}/node_modules/.bin/vsce`, ["package", ...flags], { cwd: build.path("neighbour") });

    sandbox.addModule("app", "app");
    sandbox.write("chosen", `#!/bin/sh\ntouch ${marker}\nexec ${server} "$@"\n`, { mode: 0o755 });
    sandbox.write(".vscode/settings.json", JSON.stringify({ "lifecycle-ls.path": sandbox.path("chosen") }));
    return { extensions: [vsix, build.path("neighbour.vsix")], trusted: false };
  });

  test("files are checked and keep the other extension's language", async () => {
    await faultShowsAndClears(current(), "app/main.tf");
    assert.match(await current().text(LANGUAGE), /OpenTofu/);
  });

  test("the workspace chooses the binary only once it is trusted", async () => {
    const editor = current();
    await until(() => editor.text(".statusbar"), /Restricted Mode/);
    assert.equal(fs.existsSync(marker), false);
    await editor.command("Workspaces: Manage Workspace Trust");
    await editor.page
      .locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust(?! Parent)/ })
      .first()
      .click();
    await until(() => fs.existsSync(marker));
  });
});
