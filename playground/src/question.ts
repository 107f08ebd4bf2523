// What the page asks of the worker. A link holds the same.

export const INPUTS_OF_JOB = {
  diff: ["original", "modified"],
  patch: ["object", "patch"],
  preview: ["live", "manifest"],
  check: ["manifests", "base"],
} as const;

export const PATCH_TYPES = ["strategic", "merge", "json"] as const;
export const VIAS = ["server-side", "kubectl-server-side", "client-side", "update"] as const;

export type Job = keyof typeof INPUTS_OF_JOB;
export type Input = (typeof INPUTS_OF_JOB)[Job][number];
export type Texts = Partial<Record<Input, string>>;

export const TITLES: Record<Input, string> = {
  original: "Original",
  modified: "Modified",
  object: "Object",
  patch: "Patch",
  live: "Live object",
  manifest: "Manifest",
  manifests: "Manifests",
  base: "Earlier revision",
};

export interface Question {
  readonly job: Job;
  /** The text of each of the job's editors. */
  readonly texts: Texts;
  readonly release: string;
  readonly patchType?: (typeof PATCH_TYPES)[number];
  readonly via?: (typeof VIAS)[number];
  readonly fieldManager?: string;
  readonly force?: boolean;
  readonly serverSide?: boolean;
}

export function canBeForced(via: Question["via"]): boolean {
  return via === "server-side" || via === "kubectl-server-side";
}
