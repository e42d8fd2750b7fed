// Lays a connected group out with dagre: cards are HTML, and the arrows are an SVG behind them.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

import type { Resource } from "../src/graph/messages";
import { card } from "./card";

const ARROW_LENGTH = 7;

/** The group is added to the page first, because the browser has to measure its cards. */
export function drawGroup(parent: HTMLElement, resources: Resource[]): void {
  const section = parent.appendChild(document.createElement("section"));
  const arrows = section.appendChild(svg("svg", { "aria-hidden": "true" }));
  const cards = new Map(resources.map((resource) => [resource.address, section.appendChild(card(resource))]));

  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ nodesep: 16, ranksep: 36, edgesep: 12 });
  for (const [address, { offsetWidth: width, offsetHeight: height }] of cards) {
    graph.setNode(address, { width, height });
  }
  const edges = resources.flatMap((from) =>
    from.dependsOn.filter((to) => cards.has(to) && to !== from.address).map((to) => ({ from, to })),
  );
  for (const { from, to } of edges) {
    graph.setEdge(from.address, to, {});
  }
  layout(graph);

  section.style.width = `${graph.graph().width ?? 0}px`;
  section.style.height = `${graph.graph().height ?? 0}px`;
  for (const [address, element] of cards) {
    const { x = 0, y = 0, width, height } = graph.node(address);
    element.style.left = `${x - width / 2}px`;
    element.style.top = `${y - height / 2}px`;
  }
  for (const { from, to } of edges) {
    arrows.append(arrow(graph.edge(from.address, to).points ?? [], from.createBeforeDestroy));
  }
}

function arrow(points: Point[], carriesFlag: boolean): SVGElement {
  const group = svg("g", { class: carriesFlag ? "edge carries" : "edge" });
  const [before, tip] = points.slice(-2);
  if (before && tip) {
    const degrees = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
    group.append(
      svg("path", { d: curve(points) }),
      svg("polygon", {
        points: `0,0 -${ARROW_LENGTH},-3.5 -${ARROW_LENGTH},3.5`,
        transform: `translate(${tip.x} ${tip.y}) rotate(${degrees})`,
      }),
    );
  }
  return group;
}

/** From the first point to the last, rounding each corner between the middles of its two sides. */
function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    if (!next) {
      return `L${x},${y}`;
    }
    return `${index === 0 ? `M${x},${y} L` : `Q${x},${y} `}${(x + next.x) / 2},${(y + next.y) / 2}`;
  });
  return steps.join(" ");
}

function svg(name: string, attributes: Record<string, string>): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    element.setAttribute(key, value);
  }
  return element;
}
