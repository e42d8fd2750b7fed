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

/** Commits the `environments` module in a folder of its own, and types a letter into one file before `text`. */
export async function editEnvironment(editor, folder, file, text) {
  if (!fs.existsSync(editor.sandbox.path(folder))) {
    editor.sandbox.addModule("environments", folder);
    await editor.sandbox.commit(folder);
  }
  await editor.open(`${folder}/${file}`);
  await editor.goTo(editor.sandbox.find(`${folder}/${file}`, text));
  await editor.type("x");
}

/** Saves until a file exists and matches, since an edit of several files takes a moment. */
export function saved(editor, file, expected) {
  return until(async () => {
    await editor.saveAll();
    return fs.existsSync(editor.sandbox.path(file)) ? editor.sandbox.read(file) : "";
  }, expected);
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

  scenario("an edit shows what it replaces, and a commit clears it", async (editor, sandbox) => {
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
    await until(async () => (await editor.inlayHints()).includes("replaces random_id"), false);
  });

  scenario(
    "an unsaved edit to a variable file or a Terragrunt unit says what it replaces, and where",
    async (editor) => {
      for (const [file, text, hint] of [
        ["app/envs/prod.tfvars", "west", /replaces terraform_data\.orders in prod/],
        ["app/envs/dev.tfvars.json", "east", /replaces terraform_data\.orders in dev/],
        ["live/prod/terragrunt.hcl", "jobs", /replaces terraform_data\.queue in live\/prod/],
      ]) {
        await editEnvironment(editor, "inputs", file, text);
        await until(() => editor.inlayHints(), hint);
        await editor.undo();
      }
    },
  );

  scenario("a rename reaches an unopened file and writes its moved block", async (editor, sandbox) => {
    sandbox.addModule("app", "rename");
    await editor.open("rename/main.tf");
    await editor.goTo(sandbox.find("rename/main.tf", "template"));
    await editor.rename("image");
    await saved(
      editor,
      "rename/template.tf",
      /"image" \{[^]*from = terraform_data\.template\n +to += terraform_data\.image/,
    );
    await saved(editor, "rename/main.tf", /input = terraform_data\.image\.id/);
  });

  scenario("a resource is extracted into a new module", async (editor, sandbox) => {
    sandbox.addModule("app", "extract");
    await editor.open("extract/template.tf");
    await editor.goTo(sandbox.find("extract/template.tf", "suffix"));
    await editor.codeAction("Extract");
    // Only VS Code can ask for names.
    const name = editor.answer ? "ids" : "suffix";
    await editor.answer?.(/name of the new module/, name);
    await editor.answer?.(/Its folder/, `modules/${name}`);
    await saved(editor, "extract/template.tf", new RegExp(`to += module\\.${name}\\.random_id\\.suffix`));
    await saved(editor, `extract/modules/${name}/main.tf`, /resource "random_id" "suffix"/);
  });

  scenario("completion offers a lifecycle key", async (editor, sandbox) => {
    sandbox.write("complete/main.tf", 'resource "terraform_data" "a" {\n  lifecycle {\n     # here\n  }\n}\n');
    await editor.open("complete/main.tf");
    await editor.goTo(sandbox.find("complete/main.tf", " # here"));
    await editor.complete("repl", /replace_triggered_by/);
  });
}
