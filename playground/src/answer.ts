// What the worker answers: plain data, ready to be drawn.

import type { Input, Question, Texts } from "./question.js";

export type Tone = "good" | "warning" | "bad" | "neutral";

export interface Answer {
  readonly tone: Tone;
  readonly headline: string;
  readonly detail?: string;
  readonly cards: readonly Card[];
  /** A card that stands beside the others, where there is room. */
  readonly aside?: Card;
}

export interface Card {
  readonly title: string;
  readonly badge?: { readonly tone: Tone; readonly text: string };
  /** Whether it may share a row with another card. */
  readonly isHalf?: boolean;
  readonly findings?: readonly Finding[];
  /** A manager's place in this list gives its colour. */
  readonly managers?: readonly string[];
  readonly blocks?: readonly Block[];
  /** What its Copy button copies. */
  readonly yaml?: string;
}

export interface Block {
  readonly caption?: string;
  readonly lines?: readonly Line[];
}

export interface Line {
  readonly text: string;
  readonly role?: "added" | "removed" | "path";
  readonly managers?: readonly string[];
  /** Whether an apply conflicts over this field. */
  readonly isContested?: boolean;
}

export interface Finding {
  readonly tone: Tone;
  readonly label: string;
  readonly path?: string;
  readonly message: string;
  readonly cure?: string;
  readonly location?: Location;
}

/** A line of an editor, counted from one. */
export interface Location {
  readonly input: Input;
  readonly line: number;
}

/** The editors' texts as a link may hold them. */
export interface Shareable {
  readonly texts: Texts;
  /** The inputs that are left out, since nobody can tell where a Secret is in broken YAML. */
  readonly unreadable: readonly Input[];
  /** Whether the texts are written anew, with no comments and with placeholders for Secrets. */
  readonly isRewritten: boolean;
}

/** What the worker can do with a question, and what each task gives. */
export interface Results {
  answer: Answer;
  share: Shareable;
}

export interface Request {
  readonly task: keyof Results;
  readonly question: Question;
}
