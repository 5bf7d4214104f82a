import * as Deferred from "effect/Deferred";
import type { Binding } from "../domain/action.ts";
import type { Cost } from "../domain/budget.ts";
import type { HarnessError } from "../domain/errors.ts";
import type { Failure } from "../domain/failure.ts";
import type { Batch } from "../events/batch.ts";
import type { Instance } from "../projections/instance.ts";
import type { RunState } from "../projections/run-state.ts";
import type { Reader, RunRecord } from "../reading/reader.ts";
import { Resolver } from "../reading/resolver.ts";
import type { Input } from "../scheduler/input.ts";
import { Run } from "../scheduler/run.ts";
import type { World } from "../scheduler/world.ts";
import { type DiagnosticRow, newDiagnostic } from "../store/diagnostics.ts";
import type { RunRow } from "../store/runs.ts";
import type { Values } from "../store/values.ts";
import type { Order } from "./api.ts";
import { explain, isActionError } from "./faults.ts";
import { Feed } from "./feed.ts";
import type { Host } from "./host.ts";
import type { RunningJob } from "./running-job.ts";
import type { Pools } from "./pools.ts";
import { YoungerRuns } from "./younger-runs.ts";

/** A command on its way into a run, from this process (`done`) or through the mailbox (`mail`). */
export interface Delivery {
  readonly order: Order;
  /** False if the run was let go of before the order was obeyed. */
  readonly done?: Deferred.Deferred<boolean, HarnessError>;
  readonly mail?: number;
}

export interface Tenure {
  /** Undefined until the run's first commit. */
  no: number | undefined;
  readonly epoch: number;
  head: string;
  /** The store's, when the run was read from it. */
  readonly revision?: string;
  /** The live process that was there to continue the run, and is to be again. */
  readonly keeper?: string;
  /** For a new run: the part of its row that its log does not give. */
  readonly origin?: Pick<RunRow, "labels" | "parent" | "lineage">;
  /** For a new fork: its copy of the parent's log, which its first commit stores. */
  prefix?: readonly Batch[];
}

interface Shared {
  readonly host: Host;
  readonly owner: string;
  readonly pools: Pools<LiveRun>;
  /** Of the store that the run is in, if it is in one. */
  readonly reader?: Reader;
}

const MAX_DIAGNOSTIC_BYTES = 1024 * 1024;

/** A run that this process holds the lease of. It is also the world that its scheduler sees. */
export class LiveRun implements World, RunRecord {
  readonly id: string;
  readonly host: Host;
  readonly owner: string;
  readonly tenure: Tenure;
  readonly values: Values;
  readonly resolver: Resolver;
  readonly feed = new Feed();
  private readonly pools: Pools<LiveRun>;
  private readonly reader: Reader | undefined;
  private younger: YoungerRuns | undefined;
  run: Run;
  now = 0;
  passive = false;

  /** What the next commit will cover. It is kept until that commit has succeeded. */
  inbox: Input[] = [];
  deliveries: Delivery[] = [];
  diagnostics: DiagnosticRow[] = [];
  /** Pool places taken for jobs whose start is not committed yet. */
  grants: string[] = [];
  syncNext = false;
  /** What the run's row in the store shows of its state. */
  listed = -1;
  /** Since the last commit that succeeded. While above 0, the state is ahead of the log and must be refolded. */
  failedCommits = 0;
  retry: NodeJS.Timeout | undefined;

  /** The run's scope: these are aborted before the run is let go of. */
  readonly jobs = new Map<number, RunningJob>();
  /** False if another process has the run instead. */
  readonly stored = Deferred.makeUnsafe<boolean, HarnessError>();
  released = Deferred.makeUnsafe<boolean, HarnessError>();

  constructor(record: RunRecord, tenure: Tenure, shared: Shared) {
    this.id = record.id;
    this.values = record.values;
    this.tenure = tenure;
    this.host = shared.host;
    this.owner = shared.owner;
    this.pools = shared.pools;
    this.reader = shared.reader;
    this.resolver = new Resolver(this.values.get, shared.host.limits.valueBytes);
    this.run = new Run(record.state, this);
  }

  get state(): RunState {
    return this.run.state;
  }

  get helpers(): World["helpers"] {
    return this.host.helpersFor(this.state);
  }

  cannotServe(action: Binding): string | undefined {
    return this.host.cannotServe(action);
  }

  acquire(pool: string): boolean {
    const granted = this.pools.acquire(pool, this, this.now);
    if (granted) this.grants.push(pool);
    return granted;
  }

  youngerAttempt(action: string): string | undefined {
    if (!this.reader || this.tenure.no === undefined) return undefined;
    return (this.younger ??= new YoungerRuns(this.reader, this.id)).thatAttempted(action);
  }

  reported(job: number): Cost | undefined {
    return this.jobs.get(job)?.reported;
  }

  put(value: unknown, name: string): string {
    return this.values.put(this.host.encode(value, name));
  }

  /** Queues a diagnostic for the next commit, and gives its digest. */
  note(details: { readonly message: string }): string {
    let text: string;
    try {
      text = this.host.encode(details, "diagnostic", MAX_DIAGNOSTIC_BYTES).text;
    } catch {
      // A refused output may be too large, or have a getter that throws.
      // Scrubbed before it is cut, since half a secret would not be recognised.
      const message = this.host.secrets.scrub?.(details.message) ?? details.message;
      text = JSON.stringify({ message: message.slice(0, 10_000) });
    }
    const row = newDiagnostic(this.id, this.host.clock.now(), text);
    this.diagnostics.push(row);
    return row.digest;
  }

  /** Splits what was thrown between the log and the diagnostics. */
  failureOf(thrown: unknown, instance?: Instance): Failure {
    const { failure, details } = explain(thrown);
    const code = failure.code && (this.host.secrets.scrub?.(failure.code) ?? failure.code);
    // What an action states, or says of the model's own input, is that tool call's result. Other errors stay private.
    const shown = instance?.frame.block.kind === "tool" && (isActionError(thrown) || failure.kind === "input");
    return {
      ...failure,
      code,
      diagnostic: this.note(details),
      message: shown ? this.put(details.message, "message") : undefined,
    };
  }
}
