import { toUsd } from "../domain/budget.ts";
import { UsageError } from "../domain/errors.ts";
import type { ActionContext } from "./action.ts";
import type { RunningJob } from "./running-job.ts";

type Context = ActionContext<unknown>;

/** The `ctx` of one job. Its costly members are made on first use, yet are its own, so that `{ ...ctx }` has them. */
export class CallContext implements Context {
  readonly #running: RunningJob;
  readonly #keyOf: () => string;
  readonly runId: string;
  readonly instance: string;
  readonly services: unknown;
  readonly budget: Context["budget"];
  readonly charge: Context["charge"];
  readonly emit: Context["emit"];
  readonly artifacts: Context["artifacts"];
  declare readonly signal: AbortSignal;
  declare readonly key: string;

  // Shared by every context: getters written in an object literal would give each its own shape, at 2 µs a call.
  static readonly #signal = lazily((context) => context.#running.signal);
  static readonly #key = lazily((context) => context.#keyOf());

  constructor(running: RunningJob, keyOf: () => string) {
    const { live, job } = running;
    this.#running = running;
    this.#keyOf = keyOf;
    this.runId = live.id;
    this.instance = (job.instance ?? job.effect?.instance)?.path ?? "";
    this.services = live.host.options.services ?? {};
    this.budget = { usd: toUsd(job.reserved.microUsd), tokens: job.reserved.tokens, deadline: job.deadline };
    this.charge = (usage) => running.charge(usage);
    this.emit = (data) => running.emit(data);
    this.artifacts = artifactsOf(running);
    Object.defineProperty(this, "signal", CallContext.#signal);
    Object.defineProperty(this, "key", CallContext.#key);
  }
}

function lazily(make: (context: CallContext) => unknown): PropertyDescriptor {
  return {
    enumerable: true,
    get(this: CallContext) {
      return make(this);
    },
  };
}

function artifactsOf({ live, place: { blobs } }: RunningJob): Context["artifacts"] {
  const { limits, secrets } = live.host;
  return {
    async put(bytes) {
      if (bytes.length > limits.valueBytes) {
        throw new UsageError("bad-input", `The artifact is larger than the limit of ${limits.valueBytes} bytes.`);
      }
      const content = secrets.scrubBytes(bytes);
      return { artifact: await blobs.putArtifact(live.tenure.no!, content), bytes: content.length };
    },
    get: async ({ artifact }) => Buffer.from(await blobs.content(artifact)),
  };
}
