import { execFile, type ExecFileException } from "node:child_process";
import * as path from "node:path";
import { promisify } from "node:util";

import * as vscode from "vscode";

export interface Binary {
  command: string;
  /** Never the workspace, or a relative path or a search of the working folder would run a file from it. */
  cwd: string;
  bundled: boolean;
}

/** VS Code hides an untrusted workspace's value of the setting, as the manifest lists it as restricted. */
export function chooseBinary(extensionPath: string): Binary {
  const configured = vscode.workspace.getConfiguration("lifecycle-ls").get<string | null>("path")?.trim();
  if (configured) {
    return { command: configured, cwd: extensionPath, bundled: false };
  }
  const name = process.platform === "win32" ? "lifecycle-ls.exe" : "lifecycle-ls";
  return { command: path.join(extensionPath, "bin", name), cwd: extensionPath, bundled: true };
}

/** Rejects with a short reason when the binary is not a working server. */
export async function verify({ command, cwd }: Binary): Promise<void> {
  const { stdout } = await promisify(execFile)(command, ["--version"], { cwd, timeout: 30_000 }).catch(
    (error: unknown) => {
      throw new Error(reason(error as ExecFileException), { cause: error });
    },
  );
  if (!stdout.startsWith("lifecycle-ls ")) {
    throw new Error("is some other program");
  }
}

function reason(error: ExecFileException): string {
  switch (error.code) {
    case "ENOENT":
      return "was not found";
    case "EACCES":
      return "is not executable";
    default:
      return error.killed ? "did not answer" : "failed to run";
  }
}
