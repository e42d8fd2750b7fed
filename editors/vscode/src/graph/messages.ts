// What the extension and the graph's page say to each other.

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "hint";
  message: string;
}

export interface Resource {
  address: string;
  /** The module path of the address; empty in the graph's own module. */
  module: string;
  createBeforeDestroy: boolean;
  explicit: boolean;
  uncertain: boolean;
  inheritedFrom: string[];
  inheritedFromCallers: string[];
  dependsOn: string[];
  findings: Finding[];
  /** What the pending change does to it, such as "will be replaced". */
  pending: string | null;
}

/** What the page keeps over a reload, and the extension reads to restore it. */
export interface Saved {
  file: string;
}

export interface Graph extends Saved {
  kind: "graph";
  root: string;
  resources: Resource[];
  /** Sent when the user asks for the graph: the block under the cursor, or null. */
  start?: string | null;
  /** The place of a syntax error, which makes `resources` unreliable. */
  syntaxError: string | null;
}

export type ToPage = Graph | { kind: "problem"; text: string };

export type FromPage = { kind: "ready" } | { kind: "reveal"; address: string };
