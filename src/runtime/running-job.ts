import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import type * as Fiber from "effect/Fiber";
import { type Cost, type Price, toCost } from "../domain/budget.ts";
import { UsageError } from "../domain/errors.ts";
import type { Json } from "../domain/json.ts";
import { PRICE } from "../domain/option-rules.ts";
import { type Job, poolOf } from "../projections/jobs.ts";
import type { Input, Outcome } from "../scheduler/input.ts";
import type { LiveRun } from "./live-run.ts";

/** Where `ctx.artifacts` keeps its bytes, by their hash. */
export interface ArtifactStore {
  putArtifact(run: number, bytes: Uint8Array): string | Promise<string>;
  content(hash: string): string | Uint8Array | Promise<Uint8Array>;
}

/** Where jobs report to. */
export interface JobListener {
  submit(live: LiveRun, input: Input): void;
  /** For a run that may have been let go of since. */
  tell(id: string, input: (live: LiveRun) => Input): void;
  drop(live: LiveRun, error: unknown): void;
}

/** What all the jobs of a harness share. */
export interface Workplace {
  readonly blobs: ArtifactStore;
  readonly listener: JobListener;
  readonly fork: ReturnType<typeof Effect.runForkWith<never>>;
}

/** The job waits for the user's code, and will `proceed` when that has finished. */
const WAITING = Symbol("waiting");

/** What a step of a job comes to. One that throws, as when the store cannot be read, makes its run be let go of. */
export type Working = Outcome | typeof WAITING;
export type Next = (given: unknown) => Working;

/** One job while it runs: what the user's code reports, and the means to stop it. */
export class RunningJob {
  readonly live: LiveRun;
  readonly job: Job;
  readonly pool: string | undefined;
  /** Only for code that returns an Effect. */
  fiber: Fiber.Fiber<unknown, unknown> | undefined;
  reported: Cost | undefined;
  /** The user's promise, which cannot be interrupted and so may outlast the job. */
  pending: PromiseLike<unknown> | undefined;
  over = false;
  readonly place: Workplace;
  /** Made on first use: most calls never look at their signal, and one costs more than the rest of a job. */
  private controller: AbortController | undefined;
  private aborted = false;
  private unsent = "";

  constructor(live: LiveRun, job: Job, place: Workplace) {
    this.live = live;
    this.job = job;
    this.place = place;
    this.pool = poolOf(job);
  }

  abort(): void {
    if (this.over) return;
    this.over = this.aborted = true;
    this.controller?.abort();
    this.fiber?.interruptUnsafe();
  }

  /** Takes the job's next step unless it was aborted, and reports the outcome if that was its last. */
  proceed(next: Next, given?: unknown): void {
    if (this.over) return;
    const { live, job, place } = this;
    let outcome: Working;
    try {
      outcome = next(given);
    } catch (error) {
      this.finish();
      return place.listener.drop(live, error);
    }
    if (outcome === WAITING || this.over) return;
    this.finish();
    place.listener.submit(live, { type: "result", job: job.id, outcome, cost: this.reported });
  }

  /** Calls the user's code, which may return a value, a promise or an Effect. Whatever it throws is the failure. */
  call(code: () => unknown, onValue: Next, onError: Next): Working {
    let result: unknown;
    let isPromise: boolean;
    let isEffect: boolean;
    try {
      result = code();
      isEffect = Effect.isEffect(result);
      isPromise = typeof (result as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
    } catch (error) {
      return onError(error);
    }
    if (isEffect) return this.fork(result as Effect.Effect<unknown, unknown>, onValue, onError);
    if (!isPromise) return onValue(result);
    // Resolved once, because some thenables (query builders) do their work again at each `then`.
    return this.wait((this.pending = Promise.resolve(result)), onValue, onError);
  }

  /** For a promise of our own. Unlike the user's, what it gives is no evidence if the job is aborted. */
  wait(promise: PromiseLike<unknown>, onValue: Next, onError: Next): Working {
    promise.then(
      (value) => this.proceed(onValue, value),
      (error: unknown) => this.proceed(onError, error),
    );
    return WAITING;
  }

  /** The code itself can have its job aborted, before the Effect is forked or in its first steps. */
  private fork(effect: Effect.Effect<unknown, unknown>, onValue: Next, onError: Next): Working {
    if (this.over) return WAITING;
    const fiber = (this.fiber = this.place.fork(Effect.scoped(effect)));
    if (this.over) fiber.interruptUnsafe();
    fiber.addObserver((exit) =>
      Exit.isSuccess(exit) ? this.proceed(onValue, exit.value) : this.proceed(onError, Cause.squash(exit.cause)),
    );
    return WAITING;
  }

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.aborted) this.controller.abort();
    return this.controller.signal;
  }

  /** The job's code has finished, so nothing can complete a secret in what was held back. */
  private finish(): void {
    if (this.unsent) this.send(this.unsent);
    this.over = true;
  }

  charge(usage: Price): void {
    if (!PRICE[1](usage)) throw new UsageError("bad-input", `ctx.charge takes ${PRICE[0]}.`);
    const { microUsd, tokens } = toCost(usage);
    this.reported = {
      microUsd: microUsd + (this.reported?.microUsd ?? 0),
      tokens: tokens + (this.reported?.tokens ?? 0),
    };
  }

  emit(data: Json): void {
    const { secrets } = this.live.host;
    if (typeof data !== "string" || !secrets.scrub)
      return this.send(this.live.host.encode(data, "ctx.emit's value").value);
    const text = secrets.scrub(this.unsent + data);
    const safe = text.length - secrets.openEnd(text);
    this.unsent = text.slice(safe);
    if (safe > 0) this.send(text.slice(0, safe));
  }

  private send(data: Json): void {
    const instance = this.job.instance ?? this.job.effect?.instance;
    if (!this.over && instance) this.live.feed.push({ instance: instance.path, attempt: instance.calls, data });
  }
}
