import * as path from "node:path";

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { isInModule, MODULE_FILES } from "../documents";
import { open } from "../locations";
import type { Server } from "../server";
import type { FromPage, Resource, Saved, ToPage } from "./messages";
import { page } from "./page";

export const PANEL = "lifecycle-ls.graph";

interface Answer {
  root: string;
  resources: (Resource & { location: lsp.Location })[];
  atPosition: string | null;
  syntaxError: lsp.Location | null;
}

const graphRequest = new lsp.RequestType<
  { textDocument: lsp.TextDocumentIdentifier; position?: lsp.Position },
  Answer | null,
  void
>("lifecycle-ls/graph");

/** How long typing must pause before the graph is asked for again. */
const PAUSE_MS = 200;

/** The one graph panel. It stays on the module that it was opened for, until the command is run on another. */
export class GraphPanel implements vscode.WebviewPanelSerializer<Saved | undefined>, vscode.Disposable {
  private view: { panel: vscode.WebviewPanel; file: vscode.Uri; sourceColumn: vscode.ViewColumn } | undefined;
  /** Where the cursor was when the graph was asked for, until the page has been told. */
  private cursor: lsp.Position | undefined;
  private isListening = false;
  private locations = new Map<string, lsp.Location>();
  private latestRequest = 0;
  private timer: NodeJS.Timeout | undefined;
  private readonly assets: vscode.Uri;

  constructor(
    extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {
    this.assets = vscode.Uri.joinPath(extensionUri, "dist");
  }

  async show(file: vscode.Uri | undefined): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const document = file ? await vscode.workspace.openTextDocument(file) : editor?.document;
    if (!document || !isInModule(document)) {
      if (this.view) {
        this.view.panel.reveal();
      } else {
        void vscode.window.showInformationMessage("Open a .tf or .tofu file to see its module's lifecycle graph.");
      }
      return;
    }
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const panel = this.view?.panel ?? this.adopt(vscode.window.createWebviewPanel(PANEL, "Lifecycle", beside));
    const { line = 0, character = 0 } = editor?.document === document ? editor.selection.active : {};
    this.cursor = { line, character };
    this.view = { panel, file: document.uri, sourceColumn: editor?.viewColumn ?? vscode.ViewColumn.One };
    panel.title = `Lifecycle: ${path.basename(path.dirname(document.uri.fsPath))}`;
    panel.reveal(panel.viewColumn, true);
    await this.refresh();
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel, saved: Saved | undefined): Promise<void> {
    if (saved?.file && !this.view) {
      this.server.start();
      this.view = { panel: this.adopt(panel), file: vscode.Uri.parse(saved.file), sourceColumn: vscode.ViewColumn.One };
    } else {
      panel.dispose();
    }
    return Promise.resolve();
  }

  /** Leaves the panel open, for VS Code to restore. */
  dispose(): void {
    clearTimeout(this.timer);
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const later = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.refresh(), PAUSE_MS);
    };
    const files = vscode.workspace.createFileSystemWatcher(MODULE_FILES);
    const listeners = vscode.Disposable.from(
      files,
      files.onDidChange(later),
      files.onDidCreate(later),
      files.onDidDelete(later),
      this.server.onDidChange(later),
      this.server.onDidCompare(later),
      vscode.workspace.onDidCloseTextDocument(later),
      // A page that is out of view is unloaded. It says "ready" each time that it loads.
      panel.onDidChangeViewState(() => (this.isListening &&= panel.visible)),
      panel.webview.onDidReceiveMessage((message: FromPage) => {
        this.isListening = true;
        return message.kind === "ready" ? this.refresh() : this.reveal(message.address);
      }),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.view = undefined;
      this.isListening = false;
    });
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.assets] };
    panel.webview.html = page(panel.webview, this.assets);
    return panel;
  }

  private async refresh(): Promise<void> {
    if (!this.view || !this.isListening) {
      return;
    }
    const [request, { file }] = [++this.latestRequest, this.view];
    const answer = await this.ask(file);
    if (request === this.latestRequest) {
      this.post(typeof answer === "string" ? { kind: "problem", text: answer } : this.accept(answer, file));
    }
  }

  private accept({ root, resources, atPosition, syntaxError: error }: Answer, file: vscode.Uri): ToPage {
    const places = resources.map(({ address, location }) => [address, location] as const);
    this.locations = new Map([...(error ? this.locations : []), ...places]);
    const start = this.cursor && atPosition;
    this.cursor = undefined;
    const syntaxError = error && `${path.basename(vscode.Uri.parse(error.uri).fsPath)}:${error.range.start.line + 1}`;
    return { kind: "graph", file: file.toString(), root, resources, start, syntaxError };
  }

  private post(message: ToPage): void {
    void this.view?.panel.webview.postMessage(message);
  }

  /** The module's graph, or why it cannot be had. */
  private async ask(file: vscode.Uri): Promise<Answer | string> {
    const client = await this.server.client();
    if (!client) {
      return "The server is not running. Run “lifecycle-ls: Show log” to see why.";
    }
    try {
      const textDocument = { uri: client.code2ProtocolConverter.asUri(file) };
      return (await client.sendRequest(graphRequest, { textDocument, position: this.cursor })) ?? "No module is here.";
    } catch (error) {
      return `The graph could not be built: ${(error as Error).message}`;
    }
  }

  private async reveal(address: string): Promise<void> {
    const location = this.locations.get(address);
    if (location) {
      await open(location, this.view?.sourceColumn);
    }
  }
}
