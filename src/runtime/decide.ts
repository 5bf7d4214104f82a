import { type HarnessError, PlanError, RefusedError, UsageError } from "../domain/errors.ts";
import { hasEnded } from "../domain/states.ts";
import type { Job } from "../projections/jobs.ts";
import { listingOf } from "../reading/listing.ts";
import type { Input } from "../scheduler/input.ts";
import { step } from "../scheduler/step.ts";
import { needsSync } from "../scheduler/sync.ts";
import type { Change } from "../store/commit.ts";
import { sealRows } from "../store/log.ts";
import type { RunSummaryColumns } from "../store/runs.ts";
import { evaluate } from "./evaluate.ts";
import type { LiveRun } from "./live-run.ts";
import { commandOf } from "./orders.ts";
import type { Plans } from "./plans.ts";

/** A run's step: what to commit, and what to do once that has succeeded. */
export interface Turn {
  readonly live: LiveRun;
  readonly change: Change;
  readonly sync: boolean;
  readonly started: readonly Job[];
  readonly ended: readonly Job[];
  /** How much of the inbox it took, and an entry for each delivery that it took. The user's code can add more meanwhile. */
  readonly inputs: number;
  readonly refusals: readonly (HarnessError | undefined)[];
  readonly release: boolean;
}

/** For a waiting run with no expiry: it is still kept, and never due. */
const NEVER = Number.MAX_SAFE_INTEGER;

const NONE: readonly never[] = [];

/** Feeds a run its inputs and commands. The state is then ahead of the log until the commit, in this same tick. */
export function decide(live: LiveRun, plans: Plans, closing: boolean): Turn {
  const { run, state, tenure, deliveries } = live;
  const inputs = live.inbox.length;
  run.holdsCalls = deliveries.length > 0;
  settle(live, live.inbox);
  const refusals = deliveries.map(({ order }) => {
    try {
      settle(live, [commandOf(live, plans, order)]);
      return undefined;
    } catch (error) {
      if (error instanceof RefusedError || error instanceof UsageError || error instanceof PlanError) return error;
      throw error;
    }
  });
  if (run.holdsCalls) {
    run.holdsCalls = false;
    settle(live, NONE);
  }

  const { batches, started, ended } = run.takeDecisions();
  const { rows, saved } = sealRows(tenure.prefix ? [...tenure.prefix, ...batches] : batches, tenure.head, live.values);
  const release = state.jobs.size === 0 && run.agenda.size === 0 && (live.passive || state.status !== "running");
  const relist = release || tenure.no === undefined || live.listed !== listingMarkOf(live);
  const change: Change = {
    no: tenure.no,
    epoch: tenure.epoch,
    create: tenure.no === undefined ? { id: live.id, startedAt: state.startedAt, ...tenure.origin! } : undefined,
    summary: relist ? summaryOf(live, rows.at(-1)?.hash ?? tenure.head, release, closing) : undefined,
    rows,
    saved,
    diagnostics: live.diagnostics,
    replies:
      deliveries.length === 0
        ? NONE
        : deliveries.flatMap(({ mail }, index) =>
            mail === undefined ? [] : [{ id: mail, reply: replyOf(live, refusals[index]) }],
          ),
  };
  const acknowledges = live.syncNext || deliveries.length > 0 || (release && rows.length > 0);
  const sync = needsSync({ started, ended }, acknowledges);
  return { live, change, sync, started, ended, inputs, refusals, release };
}

function settle(live: LiveRun, inputs: readonly Input[]): void {
  const { run } = live;
  step(run, inputs);
  while (run.questions.size > 0 || run.wantsOutput) step(run, evaluate(live));
}

/** Updating the run's row costs a second page, so it waits for a change that a listing would show. */
export const listingMarkOf = ({ state }: LiveRun): number =>
  (state.planVersion * 2 + (state.status === "running" ? 1 : 0)) * 2 ** 32 + state.requests.size;

function summaryOf(live: LiveRun, head: string, release: boolean, closing: boolean): RunSummaryColumns {
  const { state, tenure, run } = live;
  const ended = hasEnded(state.status);
  const next = ended ? null : (tenure.keeper ?? (live.passive || closing ? null : live.owner));
  return Object.assign(listingOf(state, head), {
    owner: release ? next : live.owner,
    held: release ? 0 : 1,
    wakeAt: ended ? null : state.status === "running" ? 0 : Math.min(run.expiries.next, NEVER),
  } as const);
}

export function replyOf(live: LiveRun, refusal: HarnessError | undefined): string {
  const problems = refusal instanceof PlanError ? refusal.problems : undefined;
  return live.host.encode(refusal ? { code: refusal.code, message: refusal.message, problems } : {}, "reply").text;
}

/** The refusal that a mailbox reply holds, if any. */
export function refusalIn(reply: string): HarnessError | undefined {
  const { code, message, problems } = JSON.parse(reply) as Partial<PlanError>;
  if (message === undefined) return undefined;
  if (problems) return new PlanError(problems);
  return (code as string) === "refused"
    ? new RefusedError(message)
    : new UsageError(code as UsageError["code"], message);
}
