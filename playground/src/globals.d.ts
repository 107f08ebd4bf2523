/** The releases that the engine knows, newest first. The build fills this in. */
declare const RELEASES: readonly [string, ...string[]];

/** The worker's code, which worker.js defines. */
declare const WORKER_SOURCE: string;

declare module "*.yaml" {
  const text: string;
  export default text;
}
