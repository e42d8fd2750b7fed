// The refactorings that keep the state run as a command. VS Code resolves an action as soon as the pointer is on it,
// which is no time to ask for a name or to show a refusal.
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import type { Server } from "./server";

export const REFACTOR = "lifecycle-ls.refactor";

/** An action's `data`, as far as a client may read it. */
interface Ticket {
  keepsState?: boolean;
  /** The server's suggestion for a new module, which the client may replace. */
  module?: { name: string; folder: string } | null;
}

export function asCommand(action: vscode.Command | vscode.CodeAction): vscode.Command | vscode.CodeAction {
  const ticket = (action as { data?: Ticket }).data;
  if (!ticket?.keepsState) {
    return action;
  }
  const wrapped = new vscode.CodeAction(action.title, (action as vscode.CodeAction).kind);
  wrapped.command = { title: action.title, command: REFACTOR, arguments: [ticket] };
  return wrapped;
}

export async function refactor(server: Server, ticket: Ticket): Promise<void> {
  const module = ticket.module && (await askForModule(ticket.module));
  if (ticket.module && !module) {
    return;
  }
  const params = { command: "lifecycle-ls.applyAction", arguments: [{ ...ticket, module }] };
  const client = await server.client();
  await client?.sendRequest(lsp.ExecuteCommandRequest.type, params).catch((error: unknown) => {
    // A modal message is plain text and shows every line.
    void vscode.window.showErrorMessage("Nothing was changed.", { modal: true, detail: (error as Error).message });
  });
}

async function askForModule(suggested: NonNullable<Ticket["module"]>): Promise<Ticket["module"]> {
  const name = await vscode.window.showInputBox({
    prompt: "The name of the new module block",
    value: suggested.name,
    validateInput: (text) =>
      /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u.test(text)
        ? undefined
        : "Use letters, digits, _ and -, and start with a letter.",
  });
  if (name === undefined) {
    return undefined;
  }
  const folder = await vscode.window.showInputBox({
    prompt: "Its folder, relative to this module",
    value: suggested.folder.replace(/[^/]*$/, name),
  });
  return folder ? { name, folder } : undefined;
}
