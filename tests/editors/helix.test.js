import path from "node:path";
import { after, before, describe, test } from "node:test";

import { Helix } from "./drivers/helix.js";
import { everyEditor, faultShowsAndClears, propagates } from "./scenarios.js";
import { repeat, run, Sandbox } from "./support.js";

/** One Helix for a group of tests. Returns a function that gives it. */
function session(sandbox) {
  let editor;
  before(async () => {
    sandbox.putServerOnPath();
    editor = await Helix.start(sandbox);
  });
  after(async () => {
    await editor?.quit();
    sandbox.remove();
  });
  return () => editor;
}

describe("Helix, alone and outside a repository", () => {
  const sandbox = new Sandbox();
  const current = session(sandbox);

  test("a fault shows and clears, and a fix reaches an unopened file", async () => {
    sandbox.addModule("app", "app");
    await faultShowsAndClears(current(), "app/main.tf");
    await propagates(current(), "app");
  });
});

// conda-forge has no terraform-ls, so TFLint's language server takes its name and its place in the list.
describe("Helix, beside a second server", () => {
  const sandbox = new Sandbox();
  before(async () => {
    await run("git", ["init", sandbox.workspace]);
    await run("tflint", ["--version"]);
    sandbox.write(path.join(sandbox.bin, "terraform-ls"), "#!/bin/sh\nexec tflint --langserver\n", { mode: 0o755 });
  });
  const current = session(sandbox);

  test("the findings of both are listed", async () => {
    const faulty = 'resource "terraform_data" "a" {\n  lifecycle {\n    nope = true\n  }\n}\n';
    sandbox.write("both/main.tf", `variable "idle" {}\n${faulty}`);
    await current().open("both/main.tf");
    await repeat(
      () =>
        current()
          .escape()
          .then(() => current().keys(" d")),
      () => current().screen(),
      /^(?=[^]*unsupported-argument)(?=[^]*"idle" is declared but not used)/,
    );
    await current().escape();
  });

  everyEditor(current);
});
