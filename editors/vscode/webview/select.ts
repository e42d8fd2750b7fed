// Chooses what to draw: which resources, which modules folded, and which groups can be laid out one by one.
import type { Resource } from "../src/graph/messages";

/** One resource, or all that are shown of a folded module. */
export interface Box {
  /** The resource's address, or the module's path. */
  id: string;
  resource?: Resource;
  members: Resource[];
  dependsOn: Set<string>;
}

export function isMarked(resource: Resource): boolean {
  return resource.createBeforeDestroy || resource.findings.length > 0 || resource.pending !== null;
}

/** The resources that inherit the flag of each one that writes it, the largest family first. */
export function families(resources: Resource[]): [string, Resource[]][] {
  const heirs = new Map<string, Resource[]>();
  for (const resource of resources) {
    const callers = resource.inheritedFromCallers.map((origin) => `${origin} (in a caller)`);
    for (const origin of [...resource.inheritedFrom, ...callers]) {
      heirs
        .set(origin, heirs.get(origin) ?? [])
        .get(origin)
        ?.push(resource);
    }
  }
  return [...heirs].sort(([, a], [, b]) => b.length - a.length);
}

/** The resource to open on: the one at the cursor, else the most telling in the call at the cursor or in the module. */
export function firstFocus(resources: Resource[], start: string | null): string | null {
  const inside = resources.filter(({ address }) => start !== null && `${address}.`.startsWith(`${start}.`));
  const candidates = inside.length > 0 ? inside : resources;
  const addresses = new Set(candidates.map(({ address }) => address));
  const writer = families(resources).find(([origin]) => addresses.has(origin))?.[0];
  return writer ?? (candidates.find(isMarked) ?? inside[0])?.address ?? null;
}

/** The shortest chain from `focus` up to a resource that it inherits the flag from, with both ends. */
export function lineage(resources: Resource[], focus: Resource): Resource[] {
  const flagged = resources.filter((resource) => resource.createBeforeDestroy);
  const chains = new Map([[focus.address, [focus]]]);
  for (const [address, chain] of focus.inheritedFrom.length > 0 ? chains : []) {
    if (focus.inheritedFrom.includes(address)) {
      return chain;
    }
    for (const dependent of flagged.filter((it) => it.dependsOn.includes(address) && !chains.has(it.address))) {
      chains.set(dependent.address, [...chain, dependent]);
    }
  }
  return [focus];
}

/** `focus`, what it touches, its heirs, and the chain by which it inherits. */
export function neighbourhood(resources: Resource[], focus: Resource): Resource[] {
  const near = new Set([...lineage(resources, focus).map(({ address }) => address), ...focus.dependsOn]);
  return resources.filter(
    ({ address, dependsOn, inheritedFrom }) =>
      near.has(address) || dependsOn.includes(focus.address) || inheritedFrom.includes(focus.address),
  );
}

/** `module.a` and `module.a.module.b` for the latter. */
export function modulesAround({ module }: Resource): string[] {
  const names = module === "" ? [] : module.split(".");
  return names.flatMap((_, index) => (index % 2 === 1 ? names.slice(0, index + 1).join(".") : []));
}

/** Puts the resources of each module that is not open in one box, unless there is only one. */
export function fold(resources: Resource[], open: Set<string>): Box[] {
  const folded = new Map<string, Resource[]>();
  for (const resource of resources) {
    const id = modulesAround(resource).find((module) => !open.has(module)) ?? resource.address;
    folded
      .set(id, folded.get(id) ?? [])
      .get(id)
      ?.push(resource);
  }
  const boxes = [...folded].map(([id, members]): Box => {
    const resource = members.length === 1 ? members[0] : undefined;
    return { id: resource?.address ?? id, resource, members, dependsOn: new Set() };
  });
  const boxOf = new Map(boxes.flatMap(({ id, members }) => members.map(({ address }) => [address, id] as const)));
  for (const box of boxes) {
    box.dependsOn = new Set(box.members.flatMap(({ dependsOn }) => dependsOn.flatMap((to) => boxOf.get(to) ?? [])));
    box.dependsOn.delete(box.id);
  }
  return boxes;
}

/** Takes out each arrow that a longer path implies. Such arrows make most of a real module's picture. */
export function dropShortcuts(boxes: Box[]): void {
  const arrows = new Map(boxes.map(({ id, dependsOn }) => [id, dependsOn]));
  for (const { dependsOn } of boxes) {
    for (const to of [...dependsOn]) {
      dependsOn.delete(to);
      const reached = new Set(dependsOn);
      reached.forEach((id) => arrows.get(id)?.forEach((next) => reached.add(next)));
      if (!reached.has(to)) {
        dependsOn.add(to);
      }
    }
  }
}

/** Connected groups, the largest first, each in the order given so that a new finding does not move anything. */
export function groups(boxes: Box[]): Box[][] {
  const links = new Map(boxes.map(({ id, dependsOn }) => [id, [...dependsOn]]));
  for (const { id, dependsOn } of boxes) {
    dependsOn.forEach((to) => links.get(to)?.push(id));
  }
  const groupOf = new Map<string, Box[]>();
  for (const box of boxes) {
    const group = groupOf.get(box.id) ?? [];
    const reached = new Set(group.length === 0 ? [box.id] : []);
    for (const id of reached) {
      groupOf.set(id, group);
      links.get(id)?.forEach((other) => reached.add(other));
    }
    group.push(box);
  }
  return [...new Set(groupOf.values())].sort((a, b) => b.length - a.length);
}
