import { kubeProxy } from "./kube-proxy";
import { everyWay, misspelt, unmatched } from "./overlays";

/** Runs the program that the test has named, with its settings. */
export function program(): void {
  const { name, ...settings } = JSON.parse(process.env.PROGRAM ?? "{}");
  const programs = { everyWay, unmatched, misspelt, kubeProxy };
  programs[name as keyof typeof programs](settings);
}
