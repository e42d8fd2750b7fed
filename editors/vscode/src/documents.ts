import * as vscode from "vscode";

export const FILES = "**/*.{tf,tofu,tf.json,tofu.json}";

/** By file name, since the language of a `.tf` file depends on which other extensions are installed. */
export const selector = [{ scheme: "file", pattern: FILES }];

export function isConfiguration(document: vscode.TextDocument): boolean {
  return vscode.languages.match(selector, document) > 0;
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
