import type { Binding } from "../domain/action.ts";
import type { Caps } from "../domain/budget.ts";
import type { Failure } from "../domain/failure.ts";
import type { Graph } from "../domain/graph.ts";
import type { RunStatus } from "../domain/states.ts";
import type { EventOf } from "../events/event.ts";
import { Account } from "./account.ts";
import { Effects } from "./effects.ts";
import { IllegalEvent } from "./illegal-event.ts";
import type { Frame, Frames, Instance } from "./instance.ts";
import type { Job } from "./jobs.ts";
import type { Request } from "./requests.ts";

export { IllegalEvent };

/** Gives the graph of a stored plan. Projections cannot compile, and hold no values. */
export type GraphSource = (plan: string, actions: readonly Binding[]) => Graph;

/** Hears what `apply` changed, so that a scheduler never has to search for work. */
export interface Watcher {
  changed(instance: Instance): void;
  /** Everything under this frame may now have to stop. */
  stopped(frame: Frame): void;
  jobStarted(job: Job): void;
  jobEnded(job: Job): void;
}

export interface Version {
  readonly adopted: EventOf<"plan_adopted">;
  readonly seq: number;
  readonly graph: Graph;
  readonly root: Frame;
}

/** Everything that is known of a run. Only `apply` changes it. */
export class RunState {
  readonly graphOf: GraphSource;
  watcher: Watcher | undefined;

  /** Of the last event. */
  seq = 0;
  at = 0;
  started!: EventOf<"run_started">;
  startedAt = 0;
  endedAt: number | undefined;
  status: RunStatus = "running";
  reason: string | undefined;
  output: string | undefined;
  owner = "";
  activeMs = 0;

  input = "";
  goal: string | undefined;
  readonly versions: Version[] = [];
  /** The last of `versions`. A run that starts from a goal has none at first. */
  version: Version | undefined;
  /** Of the current version, by path. */
  instances = new Map<string, Instance>();
  instancesMade = 0;
  /** What earlier versions finished and a later one may take over, by path. */
  readonly earlier = new Map<string, Instance>();
  /** The scopes with limits that earlier versions started, by path. */
  readonly earlierScopes = new Map<string, Frames>();

  account = new Account({}, undefined);
  /** Limits that people set with `revise`. They outrank the plan's and the caller's. */
  revisedCaps: Caps = {};
  readonly jobs = new Map<number, Job>();
  /** The job of the run itself: a planner or an undo. */
  job: Job | undefined;
  callsInFlight = 0;
  readonly requests = new Map<string, Request>();
  readonly decided = new Map<string, Request>();
  readonly blocked = new Set<Instance>();
  readonly effects = new Effects();
  compensating = false;

  /** Set only for a run with manual release. */
  released: Set<Instance> | undefined;

  stop: EventOf<"run_stopping"> | undefined;
  revision: EventOf<"revision_requested"> | undefined;
  /** An `outcome: failed` node that has run. */
  failedBy: Instance | undefined;
  outputFailure: Failure | undefined;
  replans = 0;
  plannerInterruptions = 0;
  /** The planner's last try for the next version, if it was refused. */
  refusal: EventOf<"plan_refused"> | undefined;

  /** Each fork on the way to this run, the event that made the last one, and what came with it. */
  readonly forks: EventOf<"run_forked">[] = [];
  forkedAt = 0;
  effectsSinceFork: EventOf<"effect_noted">[] = [];
  readonly given = new Map<string, EventOf<"output_given">>();

  constructor(graphOf: GraphSource) {
    this.graphOf = graphOf;
  }

  get planVersion(): number {
    return this.versions.length;
  }

  /** Between `run_forked` and the fork's own plan version. */
  get isForking(): boolean {
    return this.forkedAt > (this.version?.seq ?? 0);
  }

  instance(path: string): Instance {
    const instance = this.instances.get(path);
    if (!instance) throw new IllegalEvent(`there is no instance "${path}"`);
    return instance;
  }
}
