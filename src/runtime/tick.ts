import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import { type HarnessError, messageOf } from "../domain/errors.ts";
import { fold } from "../projections/fold.ts";
import { Run } from "../scheduler/run.ts";
import { eventsIn } from "../store/log.ts";
import { decide, listingMarkOf, type Turn } from "./decide.ts";
import type { Engine } from "./engine.ts";
import type { LiveRun } from "./live-run.ts";
import { SLICE_MS } from "./loop.ts";
import type { Observer } from "./options.ts";

/** After these, whoever waits for the run is told, and the commit is tried once a second for as long as it takes. */
const RETRY_DELAYS_MS = [0, 20, 200];

/** Drain, step, commit, act. It is synchronous, so nothing ever sees a state that is not committed. */
export function tick(engine: Engine): void {
  const { loop, pools, host } = engine;
  if (engine.phase === "closed") return;
  if (!loop.isIdle || loop.deadlines.size > 0) engine.watch.noticeSleep();
  const now = host.clock.now();
  const turns: Turn[] = [];
  const retries: Turn[] = [];
  const until = performance.now() + SLICE_MS;
  for (const live of loop.take(now)) {
    const turn = takeTurn(engine, live, now);
    // A run whose commit failed goes alone, so that it cannot keep the others from committing.
    if (turn) (live.failedCommits > 0 ? retries : turns).push(turn);
    if (!loop.isIdle && performance.now() > until) break;
  }
  if (turns.length > 0) commitTurns(engine, turns);
  for (const turn of retries) commitTurns(engine, [turn]);
  loop.poolsAt = pools.wake(now, loop.mark);
}

function takeTurn(engine: Engine, live: LiveRun, now: number): Turn | undefined {
  try {
    if (live.failedCommits > 0) refold(engine, live);
    live.now = now;
    return decide(live, engine.plans, engine.phase !== "open");
  } catch (error) {
    engine.drop(live, error);
    return undefined;
  }
}

function refold({ reader }: Engine, live: LiveRun): void {
  const { no, prefix = [] } = live.tenure;
  const graphOf = reader.graphSource(live.values);
  live.run = new Run(
    no === undefined ? fold(prefix, graphOf) : reader.load({ id: live.id, no, seq: 0 }, Infinity, graphOf).state,
    live,
  );
}

function commitTurns(engine: Engine, turns: readonly Turn[]): void {
  let numbers: (number | undefined)[];
  try {
    numbers = engine.commit(
      turns.map((turn) => turn.change),
      turns.some((turn) => turn.sync),
    );
  } catch (error) {
    if (engine.phase !== "closed")
      for (const { live } of turns) retryLater(engine, live, engine.store.db.explain(error));
    return;
  }
  // Every run is brought up to date before any user code runs, since that code may call the harness.
  const delivered = turns.map(
    (turn, index) => numbers[index] !== undefined && noteCommit(engine, turn, numbers[index]),
  );
  turns.forEach((turn, index) => {
    if (delivered[index]) act(engine, turn, delivered[index]);
    else engine.letGo(turn.live, Effect.succeed(false));
  });
}

/** The inputs stay in the inbox, so it is the commit that is retried and never the work. */
function retryLater(engine: Engine, live: LiveRun, error: HarnessError): void {
  const delay = RETRY_DELAYS_MS[live.failedCommits++];
  engine.releaseGrants(live);
  engine.loop.deadlines.delete(live);
  if (delay === undefined && (live.tenure.no === undefined || engine.phase !== "open")) return engine.drop(live, error);
  clearTimeout(live.retry);
  live.retry = setTimeout(engine.loop.mark, delay ?? 1000, live);
  if (delay !== undefined) return;
  live.retry.unref();
  const { released, deliveries } = live;
  live.released = Deferred.makeUnsafe();
  live.deliveries = deliveries.filter(({ done }) => !done);
  for (const { done } of [...deliveries, { done: released }]) if (done) Deferred.doneUnsafe(done, Effect.fail(error));
}

function noteCommit({ store }: Engine, { live, change, inputs, refusals }: Turn, no: number): LiveRun["deliveries"] {
  live.tenure.no = no;
  live.tenure.head = change.rows.at(-1)?.hash ?? live.tenure.head;
  for (const { ref, large } of change.saved) {
    if (large) store.blobs.remember(large.hash, large.value, large.text.length);
    live.values.markSaved(ref);
  }
  if (change.summary) live.listed = listingMarkOf(live);
  live.tenure.prefix = undefined;
  live.inbox = live.inbox.slice(inputs);
  if (live.diagnostics.length > 0) live.diagnostics = [];
  live.syncNext = false;
  live.failedCommits = 0;
  return refusals.length > 0 ? live.deliveries.splice(0, refusals.length) : [];
}

function observe(observer: Observer, { live, change }: Pick<Turn, "live" | "change">): void {
  try {
    observer(
      eventsIn(change.rows).filter(({ seq }) => seq >= live.state.forkedAt),
      live,
    );
  } catch (error) {
    // Watching a run must never stop it.
    process.emitWarning(`The harness's observer failed: ${messageOf(error)}`);
  }
}

function act(
  engine: Engine,
  { live, change, started, ended, refusals, release }: Turn,
  delivered: LiveRun["deliveries"],
): void {
  const { loop, launcher, watch } = engine;
  const { run, state, grants } = live;
  const { observer } = engine.host.options;
  if (observer) observe(observer, { live, change });
  for (const job of ended) {
    // A call that was given up on in the step that started it was never made.
    if (!engine.endJob(live, job.id) && started.includes(job) && job.kind === "attempt" && job.instance!.effect) {
      queueMicrotask(() => launcher.reportStop(live, job));
    }
  }
  for (const job of started) {
    if (!state.jobs.has(job.id) || engine.live.get(live.id) !== live) continue;
    const { pool } = launcher.launch(live, job);
    if (pool !== undefined) grants.splice(grants.indexOf(pool), 1);
  }
  engine.releaseGrants(live);

  if (release) {
    if (change.summary!.owner === live.owner) watch.keep(change.summary!.wakeAt!);
    engine.paused.keep(live);
    engine.letGo(live, STORED);
  } else {
    if (run.agenda.size > 0) loop.mark(live);
    const { nextDeadline } = run;
    if (nextDeadline === Infinity) loop.deadlines.delete(live);
    else loop.deadlines.set(live, nextDeadline);
    Deferred.doneUnsafe(live.stored, STORED);
    watch.notify(live.id);
  }
  delivered.forEach(({ done }, index) => {
    if (done) Deferred.doneUnsafe(done, refusals[index] ? Effect.fail(refusals[index]) : STORED);
  });
}

const STORED = Effect.succeed(true);
