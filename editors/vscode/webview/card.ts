// A resource or a folded module as a button. Names and messages come from the user's files, so they are only ever
// set as text.
import type { Finding, Resource } from "../src/graph/messages";
import type { Box } from "./select";

const SIGNS: Record<Finding["severity"], string> = { error: "✖", warning: "▲", hint: "○" };

export function card({ id, resource, members }: Box): HTMLButtonElement {
  return resource ? resourceCard(resource) : moduleCard(id, members);
}

/** The address without its module path. */
export function ownAddress({ address, module }: Resource): string {
  return address.slice(module === "" ? 0 : module.length + 1);
}

/** `a › b` for `module.a.module.b`. */
export function shortPath(module: string): string {
  return module
    .split(".")
    .filter((_, index) => index % 2 === 1)
    .join(" › ");
}

function resourceCard(resource: Resource): HTMLButtonElement {
  const button = make("button", "card", "");
  button.dataset.address = resource.address;
  button.append(make("span", "module", shortPath(resource.module)), name(ownAddress(resource)));
  const tooltip = [resource.address];

  if (resource.explicit && resource.createBeforeDestroy) {
    button.classList.add("written");
    button.append(make("span", "flag", "create_before_destroy"));
  } else if (resource.createBeforeDestroy) {
    const verb = resource.uncertain ? "may inherit" : "inherits";
    const origins = [...resource.inheritedFrom, ...resource.inheritedFromCallers];
    const first = origins[0]?.split(".").slice(-2).join(".") ?? "a dependent";
    const where = resource.inheritedFrom.length === 0 && origins.length > 0 ? ", in a caller" : "";
    button.classList.add("inherited");
    button.append(
      make("span", "flag", `${verb} from ${first}${origins.length > 1 ? ` +${origins.length - 1}` : ""}${where}`),
    );
    tooltip.push(`It ${verb} create_before_destroy from ${origins.join(", ")}${where}.`);
  }
  if (resource.pending !== null) {
    button.classList.add("pending");
    button.append(make("span", "fate", resource.pending));
  }
  for (const { rule, severity } of new Map(resource.findings.map((finding) => [finding.rule, finding])).values()) {
    button.append(make("span", `finding ${severity}`, `${SIGNS[severity]} ${rule}`));
  }
  button.title = [...tooltip, ...resource.findings.map(({ rule, message }) => `${rule}: ${message}`)].join("\n\n");
  return button;
}

function moduleCard(module: string, members: Resource[]): HTMLButtonElement {
  const button = make("button", "card folded", "");
  button.dataset.module = module;
  button.title = `Unfold ${module}`;
  const outer = shortPath(module.split(".").slice(0, -2).join("."));
  button.append(make("span", "module", outer), name(`▸ ${module.split(".").slice(-2).join(".")}`));
  const counts: [string, string, (member: Resource) => boolean][] = [
    ["module", "resources", () => true],
    ["flag", "with create_before_destroy", (member) => member.createBeforeDestroy],
    ["fate", "replaced or destroyed", (member) => member.pending !== null],
    ["finding warning", "with an error or a warning", ({ findings }) => findings.some((it) => it.severity !== "hint")],
  ];
  for (const [className, what, holds] of counts.filter(([, , holds]) => members.some(holds))) {
    button.append(make("span", className, `${members.filter(holds).length} ${what}`));
  }
  return button;
}

/** A long address breaks after its dot, if it can. */
function name(address: string): HTMLElement {
  const span = make("span", "address", "");
  span.append(...address.split(/(?<=\.)/).flatMap((part) => [part, document.createElement("wbr")]));
  return span;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  text: string,
): HTMLElementTagNameMap[K] {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}
