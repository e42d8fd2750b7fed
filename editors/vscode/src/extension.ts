import * as vscode from "vscode";

import { highlightIfPlain, isConfiguration } from "./documents";
import { GraphPanel } from "./graph/panel";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("lifecycle-ls", { log: true });
  const server = new Server(context.extensionPath, log);
  const graph = new GraphPanel(context.extensionUri, server);
  running = server;

  // The extension loads in every window, so the server waits for the first Terraform file.
  function opened(document: vscode.TextDocument): void {
    if (isConfiguration(document)) {
      highlightIfPlain(document);
      server.start();
    }
  }

  context.subscriptions.push(
    log,
    graph,
    vscode.workspace.onDidOpenTextDocument(opened),
    vscode.workspace.onDidChangeConfiguration((change) => {
      server.configurationChanged(change);
    }),
    vscode.commands.registerCommand("lifecycle-ls.restart", () => server.restart()),
    vscode.commands.registerCommand("lifecycle-ls.showLog", () => {
      log.show();
    }),
    vscode.commands.registerCommand("lifecycle-ls.showGraph", (file?: vscode.Uri) => graph.show(file)),
    vscode.commands.registerCommand("lifecycle-ls.showLocations", server.showLocations.bind(server)),
  );
  vscode.workspace.textDocuments.forEach(opened);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
