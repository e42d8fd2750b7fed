// What must work in every editor. Each driver in drivers/ has the same methods.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { until } from "./support.js";

const PROPAGATED = `resource "random_id" "suffix" {
  byte_length = 4

  lifecycle {
    create_before_destroy = true
  }
}
`;

/** Types a letter into a lifecycle key, sees the error, and undoes it. */
export async function faultShowsAndClears(editor, file) {
  await editor.open(file);
  await editor.goTo(editor.sandbox.find(file, "_destroy"));
  await editor.type("x");
  await until(() => editor.errors(), 1);
  await editor.undo();
  await until(() => editor.errors(), 0);
}

/** Propagates from the `app` module's main.tf to its template.tf, which is never opened. */
export async function propagates(editor, folder) {
  const { sandbox } = editor;
  await editor.open(`${folder}/main.tf`);
  await editor.goTo(sandbox.find(`${folder}/main.tf`, "create_before_destroy"));
  await editor.codeAction("Propagate create_before_destroy to 2 dependencies");
  await until(async () => {
    await editor.saveAll();
    return sandbox.read(`${folder}/template.tf`).split("create_before_destroy = true").length - 1;
  }, 2);
  const text = sandbox.read(`${folder}/template.tf`);
  assert.ok(text.startsWith(PROPAGATED), text);
  assert.match(text, /# Stands for a launch template[^]*ignore_changes +=/);
}

/** `current` gives the running editor. Every test works in a folder of its own. */
export function everyEditor(current) {
  const scenario = (name, body) => test(name, () => body(current(), current().sandbox));

  scenario("typing a fault shows it, and undoing clears it", async (editor, sandbox) => {
    sandbox.addModule("app", "fault");
    await faultShowsAndClears(editor, "fault/main.tf");
  });

  scenario("the propagation reaches an unopened file", async (editor, sandbox) => {
    sandbox.addModule("app", "propagate");
    await propagates(editor, "propagate");
  });

  scenario("an edit and a fix land after an emoji in a CRLF file", async (editor, sandbox) => {
    const text = (comment) =>
      `# 🚀\r\nresource "terraform_data" "a" {\r\n  lifecycle {\r\n    /* 🚀 é */ prevent_destroy = true #${comment}\r\n  }\r\n}\r\n`;
    sandbox.write("emoji/main.tf", text("end"));
    await editor.open("emoji/main.tf");
    await editor.goTo(sandbox.find("emoji/main.tf", "end"));
    await editor.type("🎉");
    await editor.goTo(sandbox.find("emoji/main.tf", "_destroy"));
    await editor.type("x");
    await until(() => editor.errors(), 1);
    await editor.codeAction("Change to prevent_destroy");
    await until(() => editor.errors(), 0);
    await editor.saveAll();
    await until(() => sandbox.read("emoji/main.tf"), text("🎉end"));
  });

  scenario("a .tofu file is checked", async (editor, sandbox) => {
    sandbox.addModule("tofu", "tofu");
    await editor.open("tofu/main.tofu");
    await until(() => editor.errors(), 1);
  });

  scenario("a change made outside the editor is noticed", async (editor, sandbox) => {
    sandbox.addModule("trigger", "outside");
    const release = sandbox.read("outside/release.tf");
    fs.rmSync(sandbox.path("outside/release.tf"));
    await editor.open("outside/main.tf");
    await until(() => editor.errors(), 1);
    sandbox.write("outside/release.tf", release);
    await until(() => editor.errors(), 0);
  });

  scenario("hover and inlay hints name the source of an inherited flag", async (editor, sandbox) => {
    sandbox.addModule("app", "hover");
    await editor.open("hover/template.tf");
    await until(() => editor.inlayHints(), /create_before_destroy, from terraform_data\.fleet/);
    await until(() => editor.inlayHints(), /forces replacement/);
    await editor.goTo(sandbox.find("hover/template.tf", "suffix"));
    await editor.hover(/terraform_data\.template/);
  });

  scenario("an edit shows what it replaces, and a commit clears the finding", async (editor, sandbox) => {
    sandbox.addModule("database", "impact");
    await sandbox.commit("impact");
    await editor.open("impact/main.tf");
    await editor.goTo(sandbox.find("impact/main.tf", 'eu"'));
    await editor.type("x");
    await until(() => editor.errors(), 1);
    await until(() => editor.inlayHints(), /replaces random_id\.name, and 1 more/);
    await editor.hover(/will be replaced/);
    await editor.saveAll();
    await until(() => sandbox.read("impact/main.tf"), /xeu/);
    await sandbox.commit("impact");
    await until(() => editor.errors(), 0);
  });

  scenario("completion offers a lifecycle key", async (editor, sandbox) => {
    sandbox.write("complete/main.tf", 'resource "terraform_data" "a" {\n  lifecycle {\n     # here\n  }\n}\n');
    await editor.open("complete/main.tf");
    await editor.goTo(sandbox.find("complete/main.tf", " # here"));
    await editor.complete("repl", /replace_triggered_by/);
  });
}
