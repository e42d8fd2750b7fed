import * as vscode from "vscode";

export const SECTION = "lifecycle-ls";

/** The settings that a picker can choose. */
export type Pickable = "impact.base" | "deployment";
const PICKABLE: Pickable[] = ["impact.base", "deployment"];

/**
 * The settings, with the user's picks on top. A pick stays with the window's workspace and is written to no file,
 * so it is never committed. Changing the setting itself ends the pick.
 */
export class Settings implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listener = vscode.workspace.onDidChangeConfiguration((change) => {
    for (const name of PICKABLE.filter((name) => change.affectsConfiguration(`${SECTION}.${name}`))) {
      void this.picks.update(name, undefined);
    }
    if (change.affectsConfiguration(SECTION)) {
      this.changed.fire();
    }
  });

  constructor(private readonly picks: vscode.Memento) {}

  get(name: Pickable): string {
    return this.picks.get<string>(name) ?? vscode.workspace.getConfiguration(SECTION).get(name, "");
  }

  async pick(name: Pickable, value: string): Promise<void> {
    await this.picks.update(name, value);
    this.changed.fire();
  }

  /** As the server takes them. */
  section(): object {
    const section = vscode.workspace.getConfiguration().get<{ impact?: object }>(SECTION);
    return {
      ...section,
      deployment: this.get("deployment"),
      impact: { ...section?.impact, base: this.get("impact.base") },
    };
  }

  dispose(): void {
    this.listener.dispose();
  }
}
