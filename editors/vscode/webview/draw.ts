// Lays a connected group out with dagre: cards are HTML, and the arrows are an SVG behind them.
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";

import { card } from "./card";
import { type Box, dropShortcuts } from "./select";

const ARROW_LENGTH = 7;
/** Layout time grows faster than the graph, and nobody can follow more arrows than this. */
const MOST_ARROWS = 250;

type Layout = Graph<GraphLabel, NodeLabel, EdgeLabel>;

/** Such a group is drawn as rows of cards. */
export function isTooDense(boxes: Box[]): boolean {
  return boxes.reduce((sum, box) => sum + box.dependsOn.size, 0) > MOST_ARROWS;
}

/** Runs downwards or to the right, whichever fills the room better. */
export function drawGroup(parent: HTMLElement, boxes: Box[], roomWidth: number, roomHeight: number): void {
  if (boxes.length === 1 || isTooDense(boxes)) {
    parent.append(...boxes.map(card));
    return;
  }
  dropShortcuts(boxes);
  // The browser measures the cards only once they are on the page.
  const section = parent.appendChild(document.createElement("section"));
  const arrows = section.appendChild(svg("svg", { "aria-hidden": "true" }));
  const cards = new Map(boxes.map((box) => [box, section.appendChild(card(box))]));
  const [down, right] = [arrange(cards, "TB"), arrange(cards, "LR")];
  const overflow = ({ width = 0, height = 0 }: GraphLabel): number =>
    Math.max(1, width / roomWidth, height / roomHeight);
  const graph = overflow(down.graph()) <= overflow(right.graph()) ? down : right;

  section.style.width = `${graph.graph().width ?? 0}px`;
  section.style.height = `${graph.graph().height ?? 0}px`;
  for (const [{ id, members, dependsOn }, element] of cards) {
    const { x = 0, y = 0, width, height } = graph.node(id);
    const carriesFlag = members.some((member) => member.createBeforeDestroy);
    element.style.left = `${x - width / 2}px`;
    element.style.top = `${y - height / 2}px`;
    arrows.append(...Array.from(dependsOn, (to) => arrow(graph.edge(id, to).points ?? [], carriesFlag)));
  }
}

function arrange(cards: Map<Box, HTMLElement>, rankdir: "TB" | "LR"): Layout {
  const graph: Layout = new Graph();
  graph.setGraph({ rankdir, nodesep: 10, ranksep: 30, edgesep: 6 });
  for (const [{ id }, { offsetWidth: width, offsetHeight: height }] of cards) {
    graph.setNode(id, { width, height });
  }
  for (const { id, dependsOn } of cards.keys()) {
    dependsOn.forEach((to) => graph.setEdge(id, to, {}));
  }
  layout(graph);
  return graph;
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
