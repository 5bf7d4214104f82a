/** Sizes past which input is refused. Each can be raised in `openHarness({ limits })`. */
export interface Limits {
  readonly planNodes: number;
  readonly planBytes: number;
  /** Scopes (sub-plans, foreach bodies, loops) inside one another. */
  readonly planNesting: number;
  readonly runInstances: number;
  readonly valueBytes: number;
  readonly valueDepth: number;
}

export const defaultLimits: Limits = {
  planNodes: 100_000,
  planBytes: 32 * 1024 * 1024,
  planNesting: 16,
  runInstances: 1_000_000,
  valueBytes: 64 * 1024 * 1024,
  valueDepth: 200,
};

/** How often an instance may be cut off by a crash before it fails. These cost it no attempt. */
export const MAX_INTERRUPTIONS = 5;

/** How long an aborted write has to stop before its outcome is looked into without it. */
export const STOP_GRACE_MS = 1000;

export const tooManyNodes = (count: number, limit: number): string =>
  `The plan has ${count} nodes, more than the limit of ${limit}. Use a foreach, or raise limits.planNodes.`;
