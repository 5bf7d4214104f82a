import type { Failure } from "../domain/failure.ts";
import type { Block, Node } from "../domain/graph.ts";
import type { NodeState } from "../domain/states.ts";
import type { EventOf } from "../events/event.ts";
import type { Account } from "./account.ts";
import type { AgentProgress } from "./agent.ts";
import type { Effect } from "./effects.ts";
import type { Job } from "./jobs.ts";
import type { Request } from "./requests.ts";

/** One running of a block: a plan version, a sub-plan, an item or a round. */
export interface Frame {
  readonly block: Block;
  /** None for the root. */
  readonly scope: Instance | undefined;
  /** Among its scope's frames, from 0. */
  readonly index: number;
  /** An instance's path is its id between these. */
  readonly prefix: string;
  readonly suffix: string;
  /** The run's input; for an agent's tool call, that call's. */
  readonly input: string;
  readonly instances: Instance[];
  readonly account: Account;
  /** The longest path that remains after this frame. */
  readonly rank: number;
  unsettled: number;
  /** The unhandled failure that stops it. A rejection displaces any other, since it rules out a replan. */
  failed: Instance | undefined;
  /** Something in it was cancelled from outside. */
  incomplete: boolean;
  settledAt: number;
  settledActiveMs: number;
}

/** The frames of a scope that has started. */
export interface Frames {
  readonly all: Frame[];
  /** How many a sub-plan or a foreach opens. */
  readonly count: number;
  readonly account: Account;
  readonly startedActiveMs: number;
  /** The scope's `since` when it started. */
  readonly since: number;
  open: number;
  failed: Instance | undefined;
  /** Loops: how often each loop edge was taken, what the rounds gave, and how many in a row gave nothing new. */
  readonly taken: number[];
  seen: Set<string> | undefined;
  staleRounds: number;
  readonly agent: AgentProgress | undefined;
}

/** The count of an `anyOf`. */
export interface Join {
  readonly winners: Instance[];
  readonly candidates: Instance[];
  open: number;
  /** Ready or running. */
  live: number;
  skipped: number;
}

/** A result that has not passed everything yet. `passed` counts the contract, then each check. */
export interface HeldResult {
  readonly output: string;
  readonly case?: number;
  readonly passed: number;
}

const NO_PATCHES: readonly (string | number)[] = [];

/** One node in one frame. */
export class Instance {
  readonly path: string;
  /** How many instances the run had before it, in all its versions. */
  readonly ordinal: number;
  readonly node: Node;
  readonly frame: Frame;
  state: NodeState = "pending";
  /** Of the events that first and last changed `state`. */
  firstSeq = 0;
  seq = 0;
  startedAt = 0;
  /** The latest event at which it, or an ancestor, did work. A result from before that cannot carry over. */
  since: number;

  openDependencies: number;
  openRoutes: number;
  /** The source of the first route that was taken. */
  routedBy: Instance | undefined;
  /** The first needed instance that did not execute. */
  missing: Instance | undefined;
  join: Join | undefined;
  /** A join of which it is a candidate has its quorum. */
  outrun = false;
  /** It ran or asked a person. */
  started = false;
  /** It is the `always` handler of an instance that started. */
  cleansUp = false;

  /** Interrupted calls count in `calls` but not in `attempts`. */
  calls = 0;
  attempts = 0;
  interruptions = 0;
  retries = 0;
  /** Value references, or indexes into the node's fallbacks. */
  patches = NO_PATCHES;
  notBefore = 0;
  diagnosis: EventOf<"failure_diagnosed"> | undefined;
  job: Job | undefined;
  resolved: { readonly input: string; readonly key?: string; readonly digest?: string } | undefined;
  /** The latest, open or decided. */
  request: Request | undefined;
  approval: Request | undefined;
  /** A younger run of the lineage has attempted its write. */
  suspected = false;
  effect: Effect | undefined;
  held: HeldResult | undefined;
  frames: Frames | undefined;

  output: string | undefined;
  /** The case that its output matched; for an exhausted loop, the loop edge that ran out. */
  case: number | undefined;
  failure: Failure | undefined;
  handled = false;
  /** The event that made it final, unless it simply executed. */
  ending: EventOf<"node_failed" | "node_skipped" | "node_cancelled"> | undefined;
  carried = false;
  /** Its output was given to a fork. */
  given = false;

  constructor(node: Node, frame: Frame, since: number, ordinal: number) {
    this.ordinal = ordinal;
    this.node = node;
    this.frame = frame;
    this.since = since;
    this.path = frame.prefix + node.id + frame.suffix + (isLoop(node) ? "@*" : "");
    this.openDependencies = node.dependencies;
    this.openRoutes = node.routes;
    if (node.candidates > 0) this.join = { winners: [], candidates: [], open: node.candidates, live: 0, skipped: 0 };
  }
}

export const isLoop = (node: Node): boolean => node.scope?.frames === "rounds";

export const hasQuorum = ({ join, node }: Instance): boolean => !join || join.winners.length >= node.quorum;
