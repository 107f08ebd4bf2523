// One YAML editor, in its panel.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import {
  ensureSyntaxTree,
  foldable,
  foldEffect,
  foldGutter,
  foldKeymap,
  HighlightStyle,
  syntaxHighlighting,
} from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Finding } from "../answer.js";
import { type Input, TITLES } from "../question.js";
import { button, element } from "./dom.js";

const HINTS: Record<Input, string> = {
  original: "the object as it is",
  modified: "the object as you want it",
  object: "the object as it is",
  patch: "as for kubectl patch",
  live: "with --show-managed-fields",
  manifest: "what you send",
  manifests: "any number of objects",
  base: "what is deployed now, if anything",
};
const SEVERITIES = { bad: "error", warning: "warning", neutral: "info", good: "info" } as const;
const MAX_MARKS = 1000;

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--accent)" },
  { tag: [tags.separator, tags.punctuation, tags.meta], color: "var(--muted)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

export class Editor {
  readonly panel: HTMLElement;
  private readonly view: EditorView;

  constructor(input: Input, onEdit: () => void) {
    this.view = new EditorView({
      extensions: [
        lintGutter(),
        lineNumbers(),
        foldGutter(),
        history(),
        // Tab is not bound, so it moves on to the next control.
        keymap.of([...defaultKeymap, ...historyKeymap, ...foldKeymap]),
        yaml(),
        syntaxHighlighting(COLOURS),
        placeholder("Paste YAML or JSON"),
        EditorView.contentAttributes.of({ "aria-label": TITLES[input] }),
        EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit()),
      ],
    });
    const title = element("h2", "", TITLES[input]);
    const clear = button("quiet", "Clear", () => {
      this.text = "";
      this.view.focus();
    });
    clear.ariaLabel = `Clear ${TITLES[input]}`;
    const header = element("div", "panel-title", title, element("p", "", HINTS[input]), clear);
    this.panel = element("section", "panel editor", header, this.view.dom);
    this.panel.dataset.input = input;
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  set text(text: string) {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
    this.view.scrollDOM.scrollTo(0, 0);
    this.foldManagedFields();
  }

  /** They would fill the editor, and the answer shows them better. */
  private foldManagedFields(): void {
    const { state } = this.view;
    const offset = this.text.indexOf("\n  managedFields:\n");
    if (offset < 0 || !ensureSyntaxTree(state, state.doc.length)) return;
    // An empty transaction lets the state see the finished tree.
    this.view.dispatch({});
    const line = state.doc.lineAt(offset + 1);
    const range = foldable(this.view.state, line.from, line.to);
    if (range) this.view.dispatch({ effects: foldEffect.of(range) });
  }

  mark(findings: readonly Finding[]): void {
    const diagnostics = findings.slice(0, MAX_MARKS).map((finding): Diagnostic => {
      const { tone, label, message, location } = finding;
      const text = message ? `${label}: ${message}` : label;
      return { ...this.rangeOf(location?.line ?? 1), severity: SEVERITIES[tone], message: text };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(line: number): void {
    const { from } = this.rangeOf(line);
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ selection: { anchor: from }, effects });
    this.view.focus();
  }

  /** A line without its indentation. An error at the end of the text may be one past the last. */
  private rangeOf(number: number): { from: number; to: number } {
    const { doc } = this.view.state;
    const { from, to, text } = doc.line(Math.max(1, Math.min(number, doc.lines)));
    return { from: from + Math.max(0, text.search(/\S/)), to };
  }
}
