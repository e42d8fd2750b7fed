import * as vscode from "vscode";

import { pickBase, pickDeployment } from "./changes/pickers";
import { ChangesView } from "./changes/view";
import { highlightIfPlain, isServed } from "./documents";
import { GraphPanel, PANEL } from "./graph/panel";
import { open, showLocations } from "./locations";
import { REFACTOR, refactor } from "./refactor";
import { Server } from "./server";
import { Settings } from "./settings";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("lifecycle-ls", { log: true });
  const settings = new Settings(context.workspaceState);
  const server = new Server(context.extensionPath, settings, log);
  const graph = new GraphPanel(context.extensionUri, server);
  running = server;

  // The extension loads in every window, so the server waits for the first Terraform file.
  function opened(document: vscode.TextDocument): void {
    if (isServed(document)) {
      highlightIfPlain(document);
      server.start();
    }
  }

  const commands = {
    "lifecycle-ls.restart": () => server.restart(),
    "lifecycle-ls.showLog": () => {
      log.show();
    },
    "lifecycle-ls.showGraph": (file?: vscode.Uri) => graph.show(file),
    "lifecycle-ls.showChanges": () => {
      server.start();
      return vscode.commands.executeCommand("lifecycle-ls.changes.focus");
    },
    "lifecycle-ls.pickBase": () => pickBase(server, settings),
    "lifecycle-ls.pickDeployment": () => pickDeployment(server, settings),
    "lifecycle-ls.fetch": () => server.fetchModules(),
    "lifecycle-ls.showLocations": showLocations,
    "lifecycle-ls.open": open,
    [REFACTOR]: refactor.bind(null, server),
  };
  context.subscriptions.push(
    log,
    settings,
    graph,
    new ChangesView(server, settings),
    vscode.window.registerWebviewPanelSerializer(PANEL, graph),
    vscode.workspace.onDidOpenTextDocument(opened),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
  );
  vscode.workspace.textDocuments.forEach(opened);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
