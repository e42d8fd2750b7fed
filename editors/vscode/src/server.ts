import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { type Binary, chooseBinary, verify } from "./binary";
import { changesOutdated } from "./changes/protocol";
import { isServed, selector } from "./documents";
import { forwardLog } from "./log";
import { asCommand } from "./refactor";
import { SECTION, type Settings } from "./settings";

/** The life of the server process. Starts and stops are chained, so that two never overlap. */
export class Server {
  private current: Promise<lsp.LanguageClient | undefined> | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the server may answer differently: it started, stopped or published findings. */
  readonly onDidChange = this.changed.event;
  private readonly compared = new vscode.EventEmitter<void>();
  /** Fires when the pending changes may be others. */
  readonly onDidCompare = this.compared.event;
  /** The program that was chosen last. */
  private command = "";

  constructor(
    private readonly extensionPath: string,
    private readonly settings: Settings,
    private readonly log: vscode.LogOutputChannel,
  ) {
    settings.onDidChange(() => this.settingsChanged());
  }

  /** Starts the server the first time that it is called. */
  start(): void {
    this.current ??= this.launch();
    void vscode.commands.executeCommand("setContext", "lifecycle-ls.isStarted", true);
  }

  async restart(): Promise<void> {
    this.current = this.stop().then(() => this.launch());
    await this.current;
  }

  async stop(): Promise<void> {
    const client = await this.current;
    await client?.dispose().catch((error: unknown) => {
      this.log.warn("The server did not stop in time.", error);
    });
  }

  async client(): Promise<lsp.LanguageClient | undefined> {
    const client = await this.current;
    return client?.isRunning() ? client : undefined;
  }

  /** For the project of the active file, or else that of the first workspace folder. */
  async fetchModules(): Promise<void> {
    this.start();
    const document = vscode.window.activeTextEditor?.document;
    const uri = document && isServed(document) ? document.uri : vscode.workspace.workspaceFolders?.[0]?.uri;
    if (uri && (await this.client())) {
      await vscode.commands.executeCommand("lifecycle-ls.fetchModules", uri.toString());
    }
  }

  private async settingsChanged(): Promise<void> {
    if (this.current && chooseBinary(this.extensionPath).command !== this.command) {
      await this.restart();
    } else {
      const settings = { [SECTION]: this.settings.section() };
      await (await this.client())?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
      this.compared.fire();
    }
  }

  private async launch(): Promise<lsp.LanguageClient | undefined> {
    const binary = chooseBinary(this.extensionPath);
    this.command = binary.command;
    try {
      await verify(binary);
      this.log.info(`Starting ${binary.command}`);
    } catch (error) {
      void this.reportBadBinary(binary, error as Error);
      this.changed.fire();
      return undefined;
    }
    const client = this.createClient(binary);
    // From here on the client tells the user of failures itself.
    await client.start().catch((error: unknown) => {
      this.log.error("The server did not start.", error);
    });
    return client;
  }

  private createClient({ command, cwd }: Binary): lsp.LanguageClient {
    const options: lsp.LanguageClientOptions = {
      documentSelector: selector,
      outputChannel: this.log,
      stdioOptions: { stdout: forwardLog, stderr: forwardLog },
      initializationOptions: () => this.settings.section(),
      middleware: {
        workspace: { configuration: () => [this.settings.section()] },
        provideCodeActions: async (document, range, context, token, next) =>
          (await next(document, range, context, token))?.map(asCommand),
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics);
          this.changed.fire();
        },
      },
    };
    const client = new lsp.LanguageClient(SECTION, SECTION, { command, args: ["serve"], options: { cwd } }, options);
    client.onDidChangeState(() => {
      this.changed.fire();
      this.compared.fire();
    });
    client.onNotification(changesOutdated, () => {
      this.compared.fire();
    });
    return client;
  }

  private async reportBadBinary(binary: Binary, error: Error): Promise<void> {
    this.log.error(`${binary.command} ${error.message}.`, error.cause ?? "");
    // Notifications turn link syntax into links, so the path goes to the log alone.
    const message = binary.bundled
      ? `the server inside the extension ${error.message}. Install the VSIX for ${process.platform}-${process.arch}, or set ${SECTION}.path.`
      : `the program set in ${SECTION}.path ${error.message}. Correct the setting, or clear it to use the server inside the extension.`;
    const choice = await vscode.window.showErrorMessage(
      `lifecycle-ls cannot start: ${message}`,
      "Open Settings",
      "Show Log",
    );
    if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.path`);
    } else if (choice === "Show Log") {
      this.log.show();
    }
  }
}
