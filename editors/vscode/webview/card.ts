// One resource as a button. Its name and messages come from the user's files, so they are only ever set as text.
import type { Finding, Resource } from "../src/graph/messages";

const SIGNS: Record<Finding["severity"], string> = { error: "✖", warning: "▲", hint: "○" };

export function card(resource: Resource): HTMLButtonElement {
  const button = document.createElement("button");
  button.className = "card";
  button.dataset.address = resource.address;
  button.append(line("address", resource.address));
  const tooltip = [resource.address];

  if (resource.explicit && resource.createBeforeDestroy) {
    button.classList.add("written");
    button.append(line("flag", "create_before_destroy"));
  } else if (resource.createBeforeDestroy) {
    const verb = resource.uncertain ? "may inherit" : "inherits";
    const [first = "a dependent", ...others] = resource.inheritedFrom;
    button.classList.add("inherited");
    button.append(line("flag", `${verb} from ${first}${others.length > 0 ? ` +${others.length}` : ""}`));
    tooltip.push(`It ${verb} create_before_destroy from ${[first, ...others].join(", ")}.`);
  }

  for (const { rule, severity } of new Map(resource.findings.map((finding) => [finding.rule, finding])).values()) {
    button.append(line(`finding ${severity}`, `${SIGNS[severity]} ${rule}`));
  }
  button.title = [...tooltip, ...resource.findings.map(({ rule, message }) => `${rule}: ${message}`)].join("\n\n");
  return button;
}

function line(className: string, text: string): HTMLSpanElement {
  const span = document.createElement("span");
  span.className = className;
  span.textContent = text;
  return span;
}
