import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, afterEach, before, describe, test } from "node:test";

import { VsCode } from "./drivers/vscode.js";
import { editEnvironment, everyEditor, faultShowsAndClears } from "./scenarios.js";
import { repository, run, Sandbox, server, until } from "./support.js";

const extension = path.join(repository, "editors/vscode");
const LANGUAGE = "#status\\.editor\\.mode";
const TOAST = ".notifications-toasts .notification-list-item-message";

/** Ours, and one that has all that the OpenTofu extension or HashiCorp's shares with ours: a claim to files. */
async function packageExtensions(sandbox) {
  const [binary, ours, theirs] = ["server", "ours.vsix", "theirs.vsix"].map((name) => path.join(sandbox.home, name));
  const neighbour = {
    name: "neighbour",
    publisher: "test",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    contributes: { languages: [{ id: "opentofu", aliases: ["OpenTofu"], extensions: [".tofu"] }] },
  };
  sandbox.write("../neighbour/package.json", JSON.stringify(neighbour));
  const flags = ["--no-dependencies", "--skip-license", "--allow-missing-repository", "--out", theirs];
  // Packing and unpacking the symbols of a debug build would take longer than any test.
  await run("strip", ["-o", binary, server]);
  await Promise.all([
    run("npm", ["--prefix", extension, "run", "package", "--", "--binary", binary, "--out", ours]),
    run(`${extension}/node_modules/.bin/vsce`, ["package", ...flags], { cwd: sandbox.path("../neighbour") }),
  ]);
  return [ours, theirs];
}

// A start is dear, so all tests share one window. It starts untrusted.
describe("VS Code", () => {
  const sandbox = new Sandbox();
  const marker = path.join(sandbox.home, "chosen-binary-ran");
  let running;
  const current = () => running;

  before(async () => {
    sandbox.addModule("app", "fleet");
    fs.renameSync(sandbox.path("fleet/main.tf"), sandbox.path("fleet/main.tofu"));
    sandbox.addModule("environments", ".");
    sandbox.write("chosen", `#!/bin/sh\ntouch ${marker}\nexec ${server} "$@"\n`, { mode: 0o755 });
    sandbox.write(".vscode/settings.json", JSON.stringify({ "lifecycle-ls.path": sandbox.path("chosen") }));
    await sandbox.commit(".");
    running = await VsCode.start(sandbox, await packageExtensions(sandbox));
  });
  afterEach(async (t) => {
    if (!t.passed) {
      await running.screenshot(`failed ${t.name}`);
    }
  });
  after(async () => {
    await running?.quit();
    sandbox.remove();
  });

  test("files are checked and keep the other extension's language", async () => {
    await faultShowsAndClears(current(), "fleet/main.tofu");
    assert.match(await current().text(LANGUAGE), /OpenTofu/);
  });

  test("pending changes are listed and counted, against the base that is picked", async () => {
    const editor = current();
    const row = (text) => editor.page.locator('[aria-label="Pending changes"] .monaco-list-row', { hasText: text });
    await editEnvironment(editor, ".", "app/envs/prod.tfvars", "west");
    await until(() => editor.text(".statusbar"), /1 to replace/);
    await editor.open("app/main.tf");
    await editor.command("lifecycle-ls: Show pending changes");
    await row("app@prod").waitFor();
    await row("terraform_data.orders").click();
    await until(() => editor.activeFile(), sandbox.path("app/envs/prod.tfvars"));
    await row("var.zone").first().waitFor();
    await editor.screenshot("changes");

    await editor.command("lifecycle-ls: Choose the deployment for hovers");
    await editor.answer(/app@dev/, "app@dev");
    await editor.goTo(sandbox.find("app/envs/prod.tfvars", "west"));
    await editor.hover(/Nothing is replaced or destroyed in app@dev/);

    await editor.command("lifecycle-ls: Choose the base to compare with");
    await editor.answer(/Another revision/, "Another");
    await editor.answer(/A branch, tag or commit/, "origin/main");
    await until(() => editor.text(".statusbar"), /Cannot read origin\/main/);
    await row("Cannot read origin/main").click();
    await editor.answer(/edits that are not committed/, "HEAD");
    await editor.command("lifecycle-ls: Choose the deployment for hovers");
    await editor.answer(/All deployments/, "All");
    await editor.command("File: Revert File");
    await until(() => editor.text(".statusbar"), /Nothing replaced/);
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
    await editor.page.locator(".monaco-modal-editor-block .codicon-close:visible").first().click();
    editor.configure({});
  });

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

  test("Enter after an opening bracket starts a line, and an open index offers its keys", async () => {
    const editor = current();
    const text =
      'resource "terraform_data" "a" {\n  input = { tier = 1 }\n  lifecycle {\n    ignore_changes = \n  }\n}\n';
    sandbox.write("enter/main.tf", text);
    await editor.open("enter/main.tf");
    await editor.goTo(sandbox.find("enter/main.tf", "\n  }"));
    await editor.page.keyboard.type("[\n", { delay: 400 });
    await editor.page.keyboard.type("input[");
    await until(() => editor.text(".suggest-widget.visible .monaco-list-row"), /"tier"/);
    await editor.page.keyboard.press("Enter");
    await editor.saveAll();
    await until(() => sandbox.read("enter/main.tf"), /= \[\n\s+input\["tier"\]\n\s+\]/);
  });

  test("a fault in lifecycle-ls.toml is marked at its line until it is mended", async () => {
    const editor = current();
    sandbox.addModule("app", "toml");
    sandbox.write("toml/lifecycle-ls.toml", "[rules]\ncbd-inherited = false\n");
    await editor.open("toml/main.tf");
    await editor.page.keyboard.press("Control+k").then(() => editor.page.keyboard.press("Enter"));
    await editor.open("toml/lifecycle-ls.toml");
    await until(() => editor.errors(), 1);
    await editor.goTo(sandbox.find("toml/lifecycle-ls.toml", "false"));
    await editor.hover(/`off`/);
    sandbox.write("toml/lifecycle-ls.toml", "");
    await until(() => editor.errors(), 0);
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
    const within = (selector) => current().graph().locator(selector);
    const card = (address) => within(`.card[data-address="${address}"]`);
    const textOf = async (selector) => (await within(selector).allInnerTexts()).join("\n");

    async function show(file, text) {
      await current().open(file);
      await current().goTo(sandbox.find(file, text));
      await current().command("lifecycle-ls: Show lifecycle graph");
    }

    /** Whether all of something can be seen without scrolling. */
    function isInView(locator) {
      return locator.evaluate((element) => {
        const [own, room] = [element, element.closest("main")].map((it) => it.getBoundingClientRect());
        return own.left >= room.left && own.right <= room.right && own.top >= room.top && own.bottom <= room.bottom;
      });
    }

    before(async () => {
      sandbox.addModule("app", "graph");
      sandbox.write("graph/lifecycle-ls.toml", "");
      await sandbox.commit("graph");
      await show("graph/main.tf", "fleet");
    });

    test("opens on the resource under the cursor, with its heirs", async () => {
      await card("terraform_data.fleet").and(within(".written.focus")).waitFor();
      assert.match(await card("random_id.suffix").innerText(), /inherits from terraform_data\.fleet/);
      assert.equal(await within(".edge.carries").count(), 2);
      assert.match(await textOf("#heirs"), /2 inherit from terraform_data\.fleet\s+random_id\.suffix/);
    });

    test("goes to the source on a click", async () => {
      await card("terraform_data.template").click();
      await until(() => current().activeFile(), sandbox.path("graph/template.tf"));
      await until(() => current().text("#status\\.editor\\.selection"), /Ln 6,/);
    });

    test("marks what an unsaved edit replaces, and outlasts a syntax error", async () => {
      await current().goTo(sandbox.find("graph/template.tf", "4"));
      await current().type("1");
      await until(() => card("terraform_data.template").innerText(), /will be replaced/);
      await current().type("}");
      await until(() => textOf("#notice"), /template\.tf:\d+ has a syntax error\. This is the last good graph/);
      assert.equal(await within(".card.pending").count(), 2);
      await current().command("File: Revert File");
      await until(() => within(".card.pending").count(), 0);
      assert.equal(await textOf("#notice"), "");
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

    test("finds a resource among many, fits them all, and keeps names as text", async () => {
      const link = (i) => `resource "terraform_data" "n${i + 1}" {\n  input = terraform_data.n${i}.id\n}\n`;
      const chain = Array.from({ length: 299 }, (_, i) => link(i)).join("");
      sandbox.write("graph/many.tf", `resource "terraform_data" "n0" {}\n${chain}`);
      await until(() => textOf("#status"), /of 303 resources/);
      await within("#scope").selectOption("all");
      await until(() => within(".card").count(), 303);
      await within("#filter").fill("n77");
      assert.ok(await isInView(card("terraform_data.n77").and(within(".match"))));
      await within("#zoom-fit").click();
      assert.ok(await isInView(within("#graph")));

      sandbox.write("graph/<b>bold.tf", "resource {");
      await until(() => textOf("#notice"), /<b>bold\.tf:1 has a syntax error/);
      fs.rmSync(sandbox.path("graph/<b>bold.tf"));
      const policy = await within("meta[http-equiv]").getAttribute("content");
      assert.match(policy, /^default-src 'none'; script-src 'nonce-[\w-]+'; style-src 'nonce-[\w-]+';/);
      assert.doesNotMatch(policy, /http|\*|unsafe/);
    });

    test("folds another module's calls, drops the filter, and gives each call its own findings", async () => {
      sandbox.addModule("calls", "calls");
      await show("calls/main.tf", "web");
      await until(() => textOf('.card[data-module="module.hot"]'), /1 with an error or a warning/);
      assert.equal(await within("#filter").inputValue(), "");
      await within("#scope").selectOption("all");
      await within('.card[data-module="module.cold"]').click();
      assert.equal(await card("module.cold.terraform_data.disk").locator(".finding").count(), 0);
    });

    test("shows what callers pass down, also after a reload", async () => {
      await show("calls/store/main.tf", "key");
      const inherited = /inherits from terraform_data\.web, in a caller/;
      await until(() => textOf(".card.focus"), inherited);
      await current().saveAll();
      await Promise.all([current().page.waitForEvent("load"), current().command("Developer: Reload Window")]);
      await card("terraform_data.key").waitFor();
      await until(() => textOf(".card.focus"), inherited);
    });
  });

  test("a file is checked with no folder open", async () => {
    sandbox.addModule("tofu", "../lone");
    await current().openAlone(sandbox.path("../lone/main.tofu"));
    await until(() => current().errors(), 1);
  });
});
