// The graph's page: its controls, and the messages to and from the extension.
import type { FromPage, Resource, ToPage } from "../src/graph/messages";
import { drawGroup } from "./draw";
import { type Filter, groups, matching, withinLimits } from "./select";

interface State extends Filter {
  /** Null fits the graph to the panel. */
  zoom: number | null;
}

const ZOOM_STEP = 1.25;
const SMALLEST_FIT = 0.6;

const editor = acquireVsCodeApi<State>();
const state = editor.getState() ?? { text: "", markedOnly: false, zoom: null };
const filter = element("#filter", HTMLInputElement);
const marked = element("#marked", HTMLInputElement);
const status = element("#status", HTMLElement);
const canvas = element("#graph", HTMLElement);
const viewport = element("main", HTMLElement);
let resources: Resource[] = [];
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

function render(): void {
  const wanted = matching(resources, state);
  const shown = withinLimits(wanted);
  status.textContent = summary(wanted.length, shown.length);

  // Most edits only move locations, which are not drawn.
  const picture = JSON.stringify(shown, (key, value: unknown) => (key === "location" ? undefined : value));
  if (picture === drawn) {
    return;
  }
  drawn = picture;
  const { scrollLeft, scrollTop } = viewport;
  canvas.replaceChildren();
  canvas.style.zoom = "1";
  for (const group of groups(shown)) {
    drawGroup(canvas, group);
  }
  applyZoom();
  viewport.scrollTo(scrollLeft, scrollTop);
}

function summary(wanted: number, shown: number): string {
  if (resources.length === 0) {
    return "This module has no managed resources.";
  }
  if (wanted === 0) {
    return "No resource matches.";
  }
  return shown < wanted ? `Showing ${shown} of ${wanted} resources, marked ones first. Filter to see the rest.` : "";
}

function fittingZoom(): number {
  const widest = Math.max(
    1,
    ...Array.from(canvas.querySelectorAll("section"), (group) => parseFloat(group.style.width)),
  );
  return Math.min(1, Math.max(SMALLEST_FIT, (viewport.clientWidth - 32) / widest));
}

function applyZoom(): void {
  canvas.style.zoom = String(state.zoom ?? fittingZoom());
}

function zoomBy(factor: number): void {
  update({ zoom: Math.min(3, Math.max(0.1, (state.zoom ?? fittingZoom()) * factor)) });
}

function update(change: Partial<State>): void {
  editor.setState(Object.assign(state, change));
  render();
  applyZoom();
}

filter.value = state.text;
marked.checked = state.markedOnly;
filter.addEventListener("input", () => {
  update({ text: filter.value });
});
marked.addEventListener("change", () => {
  update({ markedOnly: marked.checked });
});
element("#zoom-in", HTMLElement).addEventListener("click", () => {
  zoomBy(ZOOM_STEP);
});
element("#zoom-out", HTMLElement).addEventListener("click", () => {
  zoomBy(1 / ZOOM_STEP);
});
element("#zoom-fit", HTMLElement).addEventListener("click", () => {
  update({ zoom: null });
});
window.addEventListener("resize", applyZoom);

canvas.addEventListener("click", ({ target }) => {
  const address = (target as Element).closest<HTMLElement>(".card")?.dataset.address;
  if (address !== undefined) {
    send({ kind: "reveal", address });
  }
});

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  resources = data.kind === "graph" ? data.resources : [];
  render();
  if (data.kind === "problem") {
    status.textContent = data.text;
  }
});

send({ kind: "ready" });
