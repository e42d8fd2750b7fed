// Chooses which resources to draw, and splits them into groups that can be laid out one by one.
import type { Resource } from "../src/graph/messages";

/** Layout time grows faster than the graph, and a larger picture cannot be read anyway. */
const MAX_RESOURCES = 150;
const MAX_EDGES = 300;

export interface Filter {
  text: string;
  markedOnly: boolean;
}

function isMarked(resource: Resource): boolean {
  return resource.createBeforeDestroy || resource.findings.length > 0;
}

/** The resources whose address holds the text and their direct neighbours, most telling first. */
export function matching(resources: Resource[], { text, markedOnly }: Filter): Resource[] {
  const needle = text.trim().toLowerCase();
  const hits = resources.filter((resource) => resource.address.toLowerCase().includes(needle));
  const direct = new Set(hits.map((hit) => hit.address));
  const used = new Set(hits.flatMap((hit) => hit.dependsOn));
  const rank = (resource: Resource): number => (direct.has(resource.address) ? 0 : 2) + (isMarked(resource) ? 0 : 1);
  return resources
    .filter(
      ({ address, dependsOn }) => direct.has(address) || used.has(address) || dependsOn.some((to) => direct.has(to)),
    )
    .filter((resource) => !markedOnly || isMarked(resource))
    .sort((a, b) => rank(a) - rank(b));
}

/** As many of the first resources as can be drawn. */
export function withinLimits(resources: Resource[]): Resource[] {
  const kept: Resource[] = [];
  let edges = 0;
  for (const resource of resources.slice(0, MAX_RESOURCES)) {
    edges += kept.filter((other) => linked(resource, other)).length;
    if (edges > MAX_EDGES) {
      break;
    }
    kept.push(resource);
  }
  return kept;
}

/** Connected groups, the largest first, each in address order so that a new finding does not move anything. */
export function groups(resources: Resource[]): Resource[][] {
  const left = new Set(resources.toSorted(byAddress));
  const found: Resource[][] = [];
  for (const first of left) {
    const group = [first];
    left.delete(first);
    for (const member of group) {
      for (const other of left) {
        if (linked(member, other)) {
          left.delete(other);
          group.push(other);
        }
      }
    }
    found.push(group.sort(byAddress));
  }
  return found.sort((a, b) => b.length - a.length);
}

function linked(a: Resource, b: Resource): boolean {
  return a.dependsOn.includes(b.address) || b.dependsOn.includes(a.address);
}

function byAddress(a: Resource, b: Resource): number {
  return a.address.localeCompare(b.address);
}
