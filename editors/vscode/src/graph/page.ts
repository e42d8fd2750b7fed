import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

/** The panel's fixed frame. Nothing from the workspace is ever written into it. */
export function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src 'nonce-${nonce}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" nonce="${nonce}" href="${asset("graph.css")}">
  <title>Lifecycle graph</title>
</head>
<body>
  <header>
    <input id="filter" type="search" placeholder="Filter by address" aria-label="Filter by address">
    <label title="Only resources with create_before_destroy or a finding"><input id="marked" type="checkbox">Marked only</label>
    <button id="zoom-out" title="Zoom out" aria-label="Zoom out">−</button>
    <button id="zoom-fit" title="Fit to the panel's width">Fit</button>
    <button id="zoom-in" title="Zoom in" aria-label="Zoom in">+</button>
  </header>
  <main><p id="status" role="status">Loading…</p><div id="graph"></div></main>
  <footer>
    <span><i class="swatch written"></i>writes create_before_destroy</span>
    <span><i class="swatch inherited"></i>inherits it</span>
    <span>→ depends on</span>
  </footer>
  <script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}
