// Commands that take the server's places, which VS Code's own commands cannot.
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

function asPosition({ line, character }: lsp.Position): vscode.Position {
  return new vscode.Position(line, character);
}

function asLocation({ uri, range }: lsp.Location): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), new vscode.Range(asPosition(range.start), asPosition(range.end)));
}

export async function open(location: lsp.Location, viewColumn?: vscode.ViewColumn): Promise<void> {
  const { uri, range } = asLocation(location);
  const selection = new vscode.Range(range.start, range.start);
  await vscode.window.showTextDocument(uri, { viewColumn, selection }).then(undefined, () => {
    vscode.window.setStatusBarMessage(`${vscode.workspace.asRelativePath(uri)} is deleted, or is no text file`, 5000);
  });
}

/** The command of a code lens. */
export async function showLocations(uri: string, position: lsp.Position, locations: lsp.Location[]): Promise<void> {
  const command = "editor.action.showReferences";
  await vscode.commands.executeCommand(command, vscode.Uri.parse(uri), asPosition(position), locations.map(asLocation));
}
