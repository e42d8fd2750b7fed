// What the extension and the graph's page say to each other.

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "hint";
  message: string;
}

export interface Resource {
  address: string;
  createBeforeDestroy: boolean;
  explicit: boolean;
  uncertain: boolean;
  inheritedFrom: string[];
  dependsOn: string[];
  findings: Finding[];
}

export type ToPage = { kind: "graph"; resources: Resource[] } | { kind: "problem"; text: string };

export type FromPage = { kind: "ready" } | { kind: "reveal"; address: string };
