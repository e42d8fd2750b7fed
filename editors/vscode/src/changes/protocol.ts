// The server's account of what the working tree changes. docs/server.md describes it.
import * as lsp from "vscode-languageclient/node";

export interface Cause {
  message: string;
  location: lsp.Location;
}

export interface Change {
  address: string;
  /** The address, or the instances that go. */
  subject: string;
  action: "replace" | "destroy";
  certain: boolean;
  losesData: boolean;
  /** Such as "will be replaced". */
  verb: string;
  /** From the resource back to the edit. */
  causes: Cause[];
  /** The edited line. */
  location: lsp.Location;
}

export interface Deployment {
  name: string;
  changes: Change[];
}

export interface Omission {
  reason: string;
  /** The next step. */
  help: string;
  location: lsp.Location;
}

export interface Project {
  root: string;
  base: string;
  /** Why the base cannot be read. */
  problem: string | null;
  deployments: Deployment[];
  notAnalysed: Omission[];
}

export const changesRequest = new lsp.RequestType<object, { projects: Project[] } | null, void>("lifecycle-ls/changes");
export const changesOutdated = new lsp.NotificationType<object>("lifecycle-ls/changesOutdated");

export const choicesRequest = new lsp.RequestType<object, { bases: string[]; deployments: string[] }, void>(
  "lifecycle-ls/choices",
);
