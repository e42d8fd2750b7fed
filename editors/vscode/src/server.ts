import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { type Binary, chooseBinary, verify } from "./binary";
import { selector } from "./documents";
import { forwardLog } from "./log";

const SECTION = "lifecycle-ls";

/** The life of the server process. Starts and stops are chained, so that two never overlap. */
export class Server {
  private current: Promise<lsp.LanguageClient | undefined> | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the server may answer differently: it started, stopped or published findings. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly extensionPath: string,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Starts the server the first time that it is called. */
  start(): void {
    this.current ??= this.launch();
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

  configurationChanged(change: vscode.ConfigurationChangeEvent): void {
    if (this.current && change.affectsConfiguration(`${SECTION}.path`)) {
      void this.restart();
    } else if (change.affectsConfiguration(SECTION)) {
      void this.client().then((client) =>
        client?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings: settings() }),
      );
    }
  }

  private async launch(): Promise<lsp.LanguageClient | undefined> {
    const binary = chooseBinary(this.extensionPath);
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
      initializationOptions: settings,
      middleware: {
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics);
          this.changed.fire();
        },
      },
    };
    const client = new lsp.LanguageClient(SECTION, SECTION, { command, args: ["serve"], options: { cwd } }, options);
    client.onDidChangeState(() => {
      this.changed.fire();
    });
    return client;
  }

  /** The command of a code lens. VS Code's own takes its own types, which the server cannot send. */
  async showLocations(uri: string, position: lsp.Position, locations: lsp.Location[]): Promise<void> {
    const convert = (await this.client())?.protocol2CodeConverter;
    if (convert) {
      await vscode.commands.executeCommand(
        "editor.action.showReferences",
        convert.asUri(uri),
        convert.asPosition(position),
        locations.map((location) => convert.asLocation(location)),
      );
    }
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

function settings(): Record<string, unknown> {
  return { [SECTION]: vscode.workspace.getConfiguration().get(SECTION) };
}
