import * as vscode from "vscode";

import type { Server } from "../server";
import type { Settings } from "../settings";
import { choicesRequest } from "./protocol";

interface Choice extends vscode.QuickPickItem {
  value?: string;
}

async function choices(server: Server): Promise<{ bases: string[]; deployments: string[] }> {
  server.start();
  return (await (await server.client())?.sendRequest(choicesRequest, {})) ?? { bases: [], deployments: [] };
}

export async function pickBase(server: Server, settings: Settings): Promise<void> {
  const current = settings.get("impact.base");
  const items = choices(server).then(({ bases }): Choice[] => [
    { label: "HEAD", value: "HEAD", description: "edits that are not committed" },
    ...bases.map((value) => ({ label: value, value, description: "this branch, since its merge base" })),
    { label: "Another revision…" },
  ]);
  const chosen = await vscode.window.showQuickPick(items, { placeHolder: `Compare with (now ${current})` });
  const prompt = "A branch, tag or commit. Its merge base with HEAD is taken.";
  const base = chosen && (chosen.value ?? (await vscode.window.showInputBox({ prompt, value: current })));
  if (base?.trim()) {
    await settings.pick("impact.base", base.trim());
  }
}

export async function pickDeployment(server: Server, settings: Settings): Promise<void> {
  const items = choices(server).then(({ deployments }): Choice[] => [
    { label: "All deployments", value: "" },
    ...deployments.map((value) => ({ label: value, value })),
  ]);
  const placeHolder = `The deployment that hovers speak of (now ${settings.get("deployment") || "all"})`;
  const chosen = await vscode.window.showQuickPick(items, { placeHolder });
  if (chosen?.value !== undefined) {
    await settings.pick("deployment", chosen.value);
  }
}
