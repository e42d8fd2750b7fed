// The rows of the tree. Names and messages come from the user's files, so no label or tooltip is Markdown.
import * as path from "node:path";

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import type { Cause, Change, Deployment, Omission, Project } from "./protocol";
import { tally } from "./status";

export interface Row extends Omit<vscode.TreeItem, "label"> {
  label: string;
  children?: Row[];
}

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export function rows(projects: Project[]): Row[] {
  const groups = projects.map((project) => ({
    label: path.basename(vscode.Uri.parse(project.root).fsPath),
    iconPath: vscode.ThemeIcon.Folder,
    collapsibleState: Expanded,
    children: projectRows(project),
  }));
  const filled = groups.filter((group) => group.children.length > 0);
  return projects.length > 1 ? filled : filled.flatMap((group) => group.children);
}

function projectRows({ root, base, problem, deployments, notAnalysed }: Project): Row[] {
  if (problem !== null) {
    const command = { title: "Choose the base", command: "lifecycle-ls.pickBase" };
    return [
      {
        label: `Cannot read ${base}`,
        description: problem,
        tooltip: problem,
        iconPath: icon("error", "error"),
        command,
      },
    ];
  }
  const omissions: Row = {
    label: "Not analysed",
    description: String(notAnalysed.length),
    iconPath: icon("question", "warning"),
    collapsibleState: Expanded,
    children: notAnalysed.map(omissionRow),
  };
  return [...deployments.map((it) => deploymentRow(it, root)), ...(notAnalysed.length > 0 ? [omissions] : [])];
}

function deploymentRow({ name, changes }: Deployment, root: string): Row {
  return {
    label: name.replace(/^\.(?=@|$)/, () => path.basename(vscode.Uri.parse(root).fsPath)),
    description: tally(changes),
    iconPath: icon("layers"),
    collapsibleState: Expanded,
    children: changes.map(changeRow),
  };
}

function changeRow({ subject, action, certain, losesData, verb, causes, location }: Change): Row {
  const fate = losesData ? `${verb}, with its data` : verb;
  return {
    label: subject,
    description: fate,
    tooltip: [`${subject} ${fate}`, ...causes.map(({ message }) => `← ${withoutBackticks(message)}`)].join("\n"),
    iconPath: losesData
      ? icon("database", "error")
      : icon(action === "destroy" ? "trash" : "sync", certain ? "warning" : undefined),
    collapsibleState: Collapsed,
    command: open(location),
    children: causes.map(causeRow),
  };
}

function causeRow({ message, location }: Cause): Row {
  return {
    label: withoutBackticks(message),
    description: `${path.basename(vscode.Uri.parse(location.uri).fsPath)}:${location.range.start.line + 1}`,
    iconPath: icon("arrow-small-left"),
    command: open(location),
  };
}

function omissionRow({ reason, help, location }: Omission): Row {
  const text = withoutBackticks(reason);
  const label = vscode.workspace.asRelativePath(vscode.Uri.parse(location.uri));
  const tooltip = `${text}\nNext step: ${withoutBackticks(help)}`;
  return { label, description: text, tooltip, iconPath: icon("file"), command: open(location) };
}

function withoutBackticks(message: string): string {
  return message.replaceAll("`", "");
}

function icon(name: string, severity?: "error" | "warning"): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, severity && new vscode.ThemeColor(`list.${severity}Foreground`));
}

function open(location: lsp.Location): vscode.Command {
  return { title: "Open", command: "lifecycle-ls.open", arguments: [location] };
}
