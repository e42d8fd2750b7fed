import * as vscode from "vscode";

import type { Change, Project } from "./protocol";

export function changesOf(projects: Project[]): Change[] {
  return projects.flatMap((project) => project.deployments).flatMap((deployment) => deployment.changes);
}

/** Such as "2 to replace, 1 to destroy"; empty for none. */
export function tally(changes: Change[], notAnalysed = 0): string {
  const count = (wanted: (change: Change) => boolean): number => changes.filter(wanted).length;
  const parts: [number, string][] = [
    [count(({ action, certain }) => certain && action === "replace"), "to replace"],
    [count(({ action, certain }) => certain && action === "destroy"), "to destroy"],
    [count(({ certain }) => !certain), "at risk"],
    [notAnalysed, "not analysed"],
  ];
  return parts.flatMap(([number, what]) => (number > 0 ? `${number} ${what}` : [])).join(", ");
}

/** A base that cannot be read, and a file that was not analysed, never look like "nothing is replaced". */
export function showStatus(item: vscode.StatusBarItem, projects: Project[], base: string): void {
  const changes = changesOf(projects);
  const counts = tally(changes, projects.flatMap((project) => project.notAnalysed).length);
  const problem = projects.find((project) => project.problem !== null)?.problem;
  const losesData = changes.some((change) => change.losesData);
  if (problem) {
    item.text = `$(error) Cannot read ${base}${counts && `; ${counts}`}`;
  } else if (counts) {
    item.text = losesData ? `$(database) Data loss: ${counts}` : `$(warning) ${counts}`;
  } else {
    item.text = "$(check) Nothing replaced";
  }
  item.tooltip = problem ?? `What the working tree replaces or destroys, compared with ${base}`;
  const background = losesData ? "error" : problem && "warning";
  item.backgroundColor = background ? new vscode.ThemeColor(`statusBarItem.${background}Background`) : undefined;
}
