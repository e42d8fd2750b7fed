// The list that answers "who inherits, and from whom?" whatever part of the graph is in view.
import type { Resource } from "../src/graph/messages";
import { make, ownAddress, shortPath } from "./card";
import { families } from "./select";

/** A family stays open or closed as the user left it. Until then, only that of `focus` is open. */
export function listHeirs(parent: HTMLElement, resources: Resource[], focus: string | null): void {
  const wasOpen = new Map(Array.from(parent.querySelectorAll("details"), (it) => [it.dataset.origin, it.open]));
  const isSameFocus = parent.dataset.focus === (focus ?? "");
  const byAddress = new Map(resources.map((resource) => [resource.address, resource]));
  const all = families(resources);
  const isOwn = ([origin, heirs]: [string, Resource[]]): boolean =>
    origin === focus || heirs.some(({ address }) => address === focus);
  const entries = [...all.filter(isOwn), ...all.filter((family) => !isOwn(family))].map(([origin, heirs]) => {
    const details = make("details", "", "");
    const writer = byAddress.get(origin);
    details.dataset.origin = origin;
    details.open = (isSameFocus ? wasOpen.get(origin) : undefined) ?? origin === focus;
    const summary = make("summary", "", `${heirs.length} ${heirs.length === 1 ? "inherits" : "inherit"} from `);
    summary.append(writer ? link(writer) : origin);
    details.append(summary, ...heirs.map(link));
    return details;
  });
  parent.dataset.focus = focus ?? "";
  parent.replaceChildren(...entries);
  if (!isSameFocus) {
    parent.scrollTo(0, 0);
  }
}

function link(resource: Resource): HTMLButtonElement {
  const button = make("button", "link", ownAddress(resource));
  button.dataset.address = button.title = resource.address;
  button.append(make("span", "module", shortPath(resource.module)));
  return button;
}
