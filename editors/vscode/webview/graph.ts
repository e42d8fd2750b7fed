// The graph's page: its controls, and the messages to and from the extension.
import type { FromPage, Graph, Resource, Saved, ToPage } from "../src/graph/messages";
import { drawGroup, isTooDense } from "./draw";
import { listHeirs } from "./heirs";
import { firstFocus, fold, groups, isMarked, lineage, modulesAround, neighbourhood } from "./select";

interface State extends Saved {
  root: string;
  /** The last graph without a syntax error, if there was one. */
  resources: Resource[];
  focus: string | null;
  scope: "near" | "marked" | "all";
  /** The modules that the user has unfolded. */
  open: string[];
  filter: string;
  /** "readable" fits the graph as far as its text stays legible. */
  zoom: number | "fit" | "readable";
}

const FRESH = { scope: "near", open: [], filter: "", zoom: "readable" } satisfies Partial<State>;
const ZOOM_STEP = 1.25;
const SMALLEST_READABLE = 0.85;
const PADDING = 12;

const editor = acquireVsCodeApi<State>();
const state: State = { file: "", root: "", resources: [], focus: null, ...FRESH, ...editor.getState() };
const filter = element("#filter", HTMLInputElement);
const scope = element("#scope", HTMLSelectElement);
const foldAll = element("#fold", HTMLButtonElement);
const canvas = element("#graph", HTMLElement);
const viewport = element("main", HTMLElement);
let drawn = "";

function element<T extends HTMLElement>(selector: string, type: new () => T): T {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) {
    throw new Error(`the page lacks ${selector}`);
  }
  return found;
}

function send(message: FromPage): void {
  editor.postMessage(message);
}

function matches(text: string): Resource[] {
  const needle = text.trim().toLowerCase();
  return needle === "" ? [] : state.resources.filter(({ address }) => address.toLowerCase().includes(needle));
}

function render(): void {
  const { resources } = state;
  const focus = resources.find(({ address }) => address === state.focus);
  const isNear = state.scope === "near" && focus;
  const shown = isNear
    ? neighbourhood(resources, focus)
    : resources.filter((resource) => state.scope !== "marked" || isMarked(resource) || resource === focus);
  const around = (focus ? lineage(resources, focus) : []).flatMap(modulesAround);
  const parts = groups(fold(shown, new Set([...state.open, ...(isNear || state.filter ? around : [])])));

  // Most edits only move locations, which are not drawn.
  const picture = JSON.stringify(parts, (key, value: unknown) => (key === "location" ? undefined : value));
  if (picture !== drawn) {
    drawn = picture;
    const { scrollLeft, scrollTop } = viewport;
    canvas.replaceChildren();
    canvas.style.zoom = "1";
    for (const group of parts) {
      drawGroup(canvas, group, viewport.clientWidth - 2 * PADDING, viewport.clientHeight - 2 * PADDING);
    }
    applyZoom();
    viewport.scrollTo(scrollLeft, scrollTop);
  }
  const hits = matches(state.filter).map(({ address }) => address);
  const isHit = new Set(hits);
  for (const card of canvas.querySelectorAll<HTMLElement>(".card")) {
    card.classList.toggle("focus", card.dataset.address === state.focus);
    card.classList.toggle("match", isHit.has(card.dataset.address ?? ""));
  }
  element("#status", HTMLElement).textContent = summary(shown.length, hits, parts.some(isTooDense));
  scope.value = state.scope === "near" && !focus ? "all" : state.scope;
  foldAll.disabled = state.open.length === 0;
}

function summary(shown: number, hits: string[], lacksArrows: boolean): string {
  const total = state.resources.length;
  if (total === 0) {
    return "This module has no managed resources.";
  }
  const found =
    hits.length > 0
      ? `Match ${hits.indexOf(state.focus ?? "") + 1} of ${hits.length}; Enter for the next.`
      : "No resource matches.";
  const parts = [
    `${shown} of ${total} resources.`,
    state.filter.trim() && found,
    lacksArrows ? "Too many arrows to draw: choose a resource and show its neighbours." : "",
  ];
  return parts.join(" ");
}

/** Groups wrap at the panel's width, or at that of the widest. To fit, they spread out to the panel's shape. */
function fittingZoom(): number {
  const [width, height] = [viewport.offsetWidth - 2 * PADDING, viewport.offsetHeight - 2 * PADDING];
  const widths = Array.from(canvas.querySelectorAll("section"), (group) => parseFloat(group.style.width));
  const least = Math.max(width - 2 * PADDING, ...widths);
  canvas.style.zoom = "1";
  canvas.style.width = `${least}px`;
  if (state.zoom === "fit") {
    canvas.style.width = `${Math.max(least, Math.sqrt((least * canvas.offsetHeight * width) / height))}px`;
  }
  return Math.min(1, (width - 1) / canvas.offsetWidth, (height - 1) / canvas.offsetHeight);
}

function applyZoom(): void {
  const fit = fittingZoom();
  const chosen = state.zoom === "readable" ? Math.max(fit, SMALLEST_READABLE) : state.zoom;
  canvas.style.zoom = String(chosen === "fit" ? fit : chosen);
  // A border never gets thinner than a pixel, so a small picture is larger than its zoom says.
  for (let step = 1; chosen === "fit" && step < 5 && viewport.scrollHeight > viewport.clientHeight; step++) {
    canvas.style.zoom = String(fit / ZOOM_STEP ** step);
  }
}

function update(change: Partial<State>): void {
  editor.setState(Object.assign(state, change));
  listHeirs(element("#heirs", HTMLElement), state.resources, state.focus);
  render();
}

/** The same, and brings the chosen resource into view. */
function navigate(change: Partial<State>): void {
  update(change);
  applyZoom();
  canvas.querySelector(".focus")?.scrollIntoView({ block: "center", inline: "center" });
}

function receive({ file, root, resources, start, syntaxError }: Graph): void {
  const isNew = root !== state.root;
  const keeps = syntaxError !== null && !isNew;
  const effect = keeps ? "This is the last good graph." : "The graph may be incomplete.";
  showNotice(syntaxError === null ? "" : `${syntaxError} has a syntax error. ${effect}`);
  const next = { file, root, resources: keeps ? state.resources : resources };
  if (isNew || start !== undefined) {
    filter.value = "";
    navigate({ ...next, ...FRESH, focus: firstFocus(next.resources, start ?? null) });
  } else if (drawn === "") {
    navigate(next);
  } else {
    update(next);
  }
}

function showNotice(text: string): void {
  element("#notice", HTMLElement).textContent = text;
}

filter.value = state.filter;
filter.addEventListener("input", () => {
  navigate({ filter: filter.value, focus: matches(filter.value)[0]?.address ?? state.focus, zoom: "readable" });
});
filter.addEventListener("keydown", ({ key }) => {
  const hits = key === "Enter" ? matches(state.filter).map(({ address }) => address) : [];
  if (hits.length > 0) {
    navigate({ focus: hits[(hits.indexOf(state.focus ?? "") + 1) % hits.length] });
  }
});
scope.addEventListener("change", () => {
  const focus = state.focus ?? state.resources[0]?.address ?? null;
  navigate({ scope: scope.value as State["scope"], focus, zoom: "readable" });
});
foldAll.addEventListener("click", () => {
  navigate({ open: [] });
});
for (const [button, factor] of [
  ["#zoom-in", ZOOM_STEP],
  ["#zoom-out", 1 / ZOOM_STEP],
] as const) {
  element(button, HTMLElement).addEventListener("click", () => {
    navigate({ zoom: Math.min(3, Number(canvas.style.zoom) * factor) });
  });
}
element("#zoom-fit", HTMLElement).addEventListener("click", () => {
  navigate({ zoom: "fit" });
});
window.addEventListener("resize", applyZoom);

document.addEventListener("click", ({ target }) => {
  const button = (target as Element).closest("button");
  const { address, module } = button?.dataset ?? {};
  if (address !== undefined) {
    const around = state.resources.filter((resource) => resource.address === address).flatMap(modulesAround);
    send({ kind: "reveal", address });
    navigate({ focus: address, open: state.scope === "near" ? [] : [...state.open, ...around] });
  } else if (module !== undefined) {
    update({ open: [...state.open, module] });
  }
});

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.kind === "graph") {
    receive(data);
  } else {
    showNotice(data.text);
  }
});

send({ kind: "ready" });
