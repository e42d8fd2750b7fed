import * as vscode from "vscode";

export const MODULE_FILES = "**/*.{tf,tofu,tf.json,tofu.json}";
/** Variable files, and Terragrunt's. */
const INPUT_FILES = "**/*.{tfvars,tfvars.json,hcl,hcl.json}";

/** By file name, since the language of a `.tf` file depends on which other extensions are installed. */
export const selector = [MODULE_FILES, INPUT_FILES].map((pattern) => ({ scheme: "file", pattern }));

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(selector, document) > 0;
}

export function isInModule(document: vscode.TextDocument): boolean {
  return vscode.languages.match({ scheme: "file", pattern: MODULE_FILES }, document) > 0;
}

/**
 * Gives basic highlighting to a file that no other extension has claimed.
 *
 * The manifest cannot do this: a file extension has one language, so declaring `.tf` there could take it away
 * from the HashiCorp or OpenTofu extension and switch their features off.
 */
export function highlightIfPlain(document: vscode.TextDocument): void {
  if (document.languageId === "plaintext") {
    void vscode.languages.setTextDocumentLanguage(document, "terraform-basic");
  }
}
