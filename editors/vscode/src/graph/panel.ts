import * as path from "node:path";

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { FILES, isConfiguration } from "../documents";
import type { Server } from "../server";
import type { FromPage, Resource, ToPage } from "./messages";
import { page } from "./page";

type LocatedResource = Resource & { location: lsp.Location };

const graphRequest = new lsp.RequestType<
  { textDocument: lsp.TextDocumentIdentifier },
  { root: string; resources: LocatedResource[] } | null,
  void
>("lifecycle-ls/graph");

/** How long typing must pause before the graph is asked for again. */
const PAUSE_MS = 200;

/** The one graph panel. It stays on the module that it was opened for, until the command is run on another. */
export class GraphPanel implements vscode.Disposable {
  private view: { panel: vscode.WebviewPanel; file: vscode.Uri; sourceColumn: vscode.ViewColumn } | undefined;
  private resources: LocatedResource[] = [];
  private latestRequest = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {}

  async show(file: vscode.Uri | undefined): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const document = file ? await vscode.workspace.openTextDocument(file) : editor?.document;
    if (!document || !isConfiguration(document)) {
      if (this.view) {
        this.view.panel.reveal();
      } else {
        void vscode.window.showInformationMessage("Open a .tf or .tofu file to see its module's lifecycle graph.");
      }
      return;
    }
    const panel = this.view?.panel ?? this.createPanel();
    this.view = { panel, file: document.uri, sourceColumn: editor?.viewColumn ?? vscode.ViewColumn.One };
    panel.title = `Lifecycle: ${path.basename(path.dirname(document.uri.fsPath))}`;
    panel.reveal(panel.viewColumn, true);
    await this.refresh();
  }

  dispose(): void {
    this.view?.panel.dispose();
  }

  private createPanel(): vscode.WebviewPanel {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      "lifecycle-ls.graph",
      "Lifecycle",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [assets] },
    );
    const later = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
    };
    const files = vscode.workspace.createFileSystemWatcher(FILES);
    const listeners = vscode.Disposable.from(
      files,
      files.onDidChange(later),
      files.onDidCreate(later),
      files.onDidDelete(later),
      this.server.onDidChange(later),
      vscode.workspace.onDidCloseTextDocument(later),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isConfiguration(document)) {
          later();
        }
      }),
      // The page says "ready" whenever it loads, which is also each time that its tab comes back into view.
      panel.webview.onDidReceiveMessage((message: FromPage) =>
        message.kind === "ready" ? this.refresh() : this.reveal(message.address),
      ),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      clearTimeout(this.timer);
      this.view = undefined;
    });
    panel.webview.html = page(panel.webview, assets);
    return panel;
  }

  private async refresh(): Promise<void> {
    if (!this.view?.panel.visible) {
      return;
    }
    const request = ++this.latestRequest;
    const answer = await this.ask(this.view.file);
    if (request === this.latestRequest) {
      this.resources = Array.isArray(answer) ? answer : [];
      this.post(Array.isArray(answer) ? { kind: "graph", resources: answer } : { kind: "problem", text: answer });
    }
  }

  private post(message: ToPage): void {
    void this.view?.panel.webview.postMessage(message);
  }

  /** The module's resources, or why they cannot be had. */
  private async ask(file: vscode.Uri): Promise<LocatedResource[] | string> {
    const client = await this.server.client();
    if (!client) {
      return "The server is not running. Run “lifecycle-ls: Show log” to see why.";
    }
    try {
      const uri = client.code2ProtocolConverter.asUri(file);
      return (await client.sendRequest(graphRequest, { textDocument: { uri } }))?.resources ?? [];
    } catch (error) {
      return `The graph could not be built: ${(error as Error).message}`;
    }
  }

  private async reveal(address: string): Promise<void> {
    const resource = this.resources.find((candidate) => candidate.address === address);
    const client = await this.server.client();
    if (resource && client && this.view) {
      const { uri, range } = client.protocol2CodeConverter.asLocation(resource.location);
      const selection = new vscode.Range(range.start, range.start);
      await vscode.window.showTextDocument(uri, { viewColumn: this.view.sourceColumn, selection });
    }
  }
}
