import * as vscode from "vscode";

import type { Server } from "../server";
import type { Settings } from "../settings";
import { changesRequest, type Project } from "./protocol";
import { type Row, rows } from "./rows";
import { changesOf, showStatus } from "./status";

const VIEW = "lifecycle-ls.changes";

/** The tree of pending changes, and their count in the status bar. */
export class ChangesView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly status = vscode.window.createStatusBarItem(VIEW, vscode.StatusBarAlignment.Left);
  private readonly listener: vscode.Disposable;
  private rows: Row[] = [];
  private latestRequest = 0;

  constructor(
    private readonly server: Server,
    private readonly settings: Settings,
  ) {
    this.status.name = "Pending changes";
    this.status.command = `${VIEW}.focus`;
    this.listener = vscode.Disposable.from(
      server.onDidCompare(() => this.refresh()),
      // A click on a row that has a command does not unfold it.
      this.tree.onDidChangeSelection(({ selection: [row] }) =>
        row?.command && row.children ? this.tree.reveal(row, { expand: true, select: false }) : undefined,
      ),
    );
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(row.label), row);
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.rows;
  }

  getParent(row: Row): Row | undefined {
    const all = (rows: Row[] = []): Row[] => rows.flatMap((it) => [it, ...all(it.children)]);
    return all(this.rows).find((it) => it.children?.includes(row));
  }

  dispose(): void {
    vscode.Disposable.from(this.listener, this.tree, this.status).dispose();
  }

  private async refresh(): Promise<void> {
    const request = ++this.latestRequest;
    const client = await this.server.client();
    const answer = await client?.sendRequest(changesRequest, {}).catch(() => undefined);
    if (request === this.latestRequest) {
      const absence = answer === null ? "lifecycle-ls.impact.enable is off." : "The server is not answering.";
      this.show(answer?.projects ?? [], answer ? "Open a Terraform file." : absence);
    }
  }

  /** `absence` says why there is no project, if there is none. */
  private show(projects: Project[], absence: string): void {
    const base = this.settings.get("impact.base") || "HEAD";
    const count = changesOf(projects).length;
    this.rows = rows(projects);
    this.tree.description = `since ${base}`;
    this.tree.badge = { value: count, tooltip: `${count} replaced or destroyed` };
    if (projects.length === 0) {
      this.tree.message = absence;
      this.status.hide();
    } else {
      this.tree.message = this.rows.length === 0 ? "Nothing is replaced or destroyed." : "";
      showStatus(this.status, projects, base);
      this.status.show();
    }
    this.changed.fire();
  }
}
