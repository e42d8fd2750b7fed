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
    <input id="filter" type="search" placeholder="Find by address" aria-label="Find by address">
    <select id="scope" aria-label="What to show">
      <option value="near">Neighbours</option>
      <option value="marked">Flags, findings and changes</option>
      <option value="all">Whole module</option>
    </select>
    <button id="fold" title="Fold the modules that you have unfolded">Fold</button>
    <button id="zoom-out" title="Zoom out" aria-label="Zoom out">−</button>
    <button id="zoom-fit" title="Fit to the panel">Fit</button>
    <button id="zoom-in" title="Zoom in" aria-label="Zoom in">+</button>
  </header>
  <p id="notice" role="alert"></p>
  <p id="status" role="status">Loading…</p>
  <main><div id="graph"></div></main>
  <aside id="heirs" aria-label="Who inherits create_before_destroy"></aside>
  <footer>
    <span><i class="swatch written"></i>writes create_before_destroy</span>
    <span><i class="swatch inherited"></i>inherits it</span>
    <span><i class="swatch pending"></i>replaced or destroyed</span>
    <span>→ depends on</span>
  </footer>
  <script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}
