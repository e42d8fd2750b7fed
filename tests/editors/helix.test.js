import path from "node:path";
import { after, before, describe, test } from "node:test";

import { Helix } from "./drivers/helix.js";
import { everyEditor } from "./scenarios.js";
import { run, Sandbox, until } from "./support.js";

function helix(name, prepare, more = () => {}) {
  describe(name, () => {
    const sandbox = new Sandbox();
    let editor;
    before(async () => {
      sandbox.putServerOnPath();
      await prepare(sandbox);
      editor = await Helix.start(sandbox);
    });
    after(async () => {
      await editor?.quit();
      sandbox.remove();
    });
    everyEditor(() => editor);
    more(() => editor);
  });
}

helix("Helix, alone and outside a repository", () => {});

// conda-forge has no terraform-ls, so TFLint's language server takes its name and its place in the list.
helix(
  "Helix, beside a second server",
  async (sandbox) => {
    await run("git", ["init", sandbox.workspace]);
    await run("tflint", ["--version"]);
    sandbox.write(path.join(sandbox.bin, "terraform-ls"), "#!/bin/sh\nexec tflint --langserver\n", { mode: 0o755 });
  },
  (current) => {
    test("the findings of both are listed", async () => {
      const editor = current();
      editor.sandbox.write("both/main.tf", `variable "idle" {}\n${editor.sandbox.read("tofu/main.tofu")}`);
      await editor.open("both/main.tf");
      await editor.keys(" d");
      await until(() => editor.screen(), /^(?=[^]*unsupported-argument)(?=[^]*"idle" is declared but not used)/);
    });
  },
);
