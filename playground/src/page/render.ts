// Draws an answer. Long ones are drawn a page at a time, so that none freezes the browser.

import type { Answer, Block, Card, Finding, Line, Location, Tone } from "../answer.js";
import { button, byId, copyButton, element } from "./dom.js";

const PAGE = { cards: 40, findings: 20, lines: 150 };
const MAX_CHARACTERS = 2000;
const MAX_INDENT = 16;
const MANAGER_COLOURS = 6;
const SIGNS: Record<Tone, string> = { good: "✓", warning: "!", bad: "✕", neutral: "i" };

type GoTo = (location: Location) => void;

export function render({ tone, headline, detail, cards, aside }: Answer, goTo: GoTo): void {
  const status = byId("headline", HTMLElement);
  status.className = tone;
  status.replaceChildren(sign(tone), element("strong", "", headline));
  if (detail) status.append(element("p", "", shortened(detail)));

  const list = element("div", "cards");
  appendPaged(list, cards, PAGE.cards, (card) => drawCard(card, goTo));
  const answer = byId("answer", HTMLElement);
  answer.replaceChildren(...(cards.length > 0 ? [list] : []));
  if (aside) answer.append(drawCard(aside, goTo));
}

function drawCard(card: Card, goTo: GoTo): HTMLElement {
  const { badge, yaml, managers = [], findings = [], blocks = [] } = card;
  const header = element(
    "div",
    "panel-title",
    element("h2", "", shortened(card.title)),
    badge &&
      element(
        "span",
        `badge ${badge.tone}`,
        badge.tone !== "neutral" && sign(badge.tone),
        " ",
        badge.text,
      ),
    yaml !== undefined && copyButton("quiet", "Copy", () => yaml),
  );
  const panel = element("article", card.isHalf ? "panel half" : "panel", header);
  if (managers.length > 0) {
    const legend = panel.appendChild(element("div", "legend"));
    appendPaged(legend, managers, PAGE.findings, (name) =>
      element("span", `badge ${colourOf(name, managers)}`, shortened(name)),
    );
  }
  const list = panel.appendChild(element("div", ""));
  appendPaged(list, findings, PAGE.findings, (finding) => drawFinding(finding, goTo));
  for (const block of blocks) appendBlock(panel, block, managers);
  return panel;
}

function drawFinding(finding: Finding, goTo: GoTo): HTMLElement {
  const { tone, label, path, message, cure, location } = finding;
  const text = element(
    "div",
    "",
    location && button("quiet", `Line ${location.line}`, () => goTo(location)),
    element("b", "", shortened(label)),
    path && element("p", "", drawPath(path)),
    element("p", "", shortened(message)),
    cure && element("p", "cure", `→ ${shortened(cure)}`),
  );
  return element("div", `finding ${tone}`, sign(tone), text);
}

/** A long path wraps between its steps. */
function drawPath(path: string): HTMLElement {
  const steps = shortened(path).split(/(?=[.[])/);
  return element("code", "", ...steps.flatMap((step) => [step, element("wbr", "")]));
}

function appendBlock(panel: HTMLElement, block: Block, managers: readonly string[]): void {
  if (block.caption) panel.append(element("p", "caption", shortened(block.caption)));
  if (!block.lines) return;
  const lines = panel.appendChild(element("div", "lines"));
  appendPaged(lines, block.lines, PAGE.lines, (line) => drawLine(line, managers));
}

function drawLine(line: Line, everyManager: readonly string[]): HTMLElement {
  const code =
    line.role === "path" ? drawPath(line.text) : element("code", "", shortened(line.text));
  // A line that wraps goes on below its own indentation.
  const indent = Math.min(line.text.search(/[^ +-]|$/) + 2, MAX_INDENT);
  code.style.cssText = `padding-left: ${indent}ch; text-indent: -${indent}ch`;
  const row = element("div", `line ${line.role ?? ""}`, code);
  const { managers = [], isContested } = line;
  if (managers[0] === undefined) return row;
  row.classList.add("owned", colourOf(managers[0], everyManager));
  row.classList.toggle("contested", isContested === true);
  const conflict = isContested && element("b", "", "✕ conflict ");
  row.append(element("span", "owners", conflict, shortened(managers.join(" + "))));
  return row;
}

function colourOf(manager: string, managers: readonly string[]): string {
  return `manager-${managers.indexOf(manager) % MANAGER_COLOURS}`;
}

function sign(tone: Tone): HTMLElement {
  const made = element("span", "sign", SIGNS[tone]);
  made.ariaHidden = "true";
  return made;
}

function shortened(text: string): string {
  if (text.length <= MAX_CHARACTERS) return text;
  const rest = (text.length - MAX_CHARACTERS).toLocaleString("en");
  return `${text.slice(0, MAX_CHARACTERS)}… (${rest} more characters)`;
}

/** Appends the first items, and a button for the next ones. */
function appendPaged<T>(
  parent: HTMLElement,
  items: readonly T[],
  size: number,
  draw: (item: T) => HTMLElement,
): void {
  parent.append(...items.slice(0, size).map(draw));
  const rest = items.slice(size);
  if (rest.length === 0) return;
  const more = button("more", `Show more (${rest.length.toLocaleString("en")} left)`, () => {
    appendPaged(parent, rest, Math.min(size * 4, 2000), draw);
    // The keyboard goes on from the first new item.
    const next = more.nextElementSibling;
    more.remove();
    if (!(next instanceof HTMLElement)) return;
    next.tabIndex = -1;
    next.focus({ preventScroll: true });
  });
  parent.append(more);
}
