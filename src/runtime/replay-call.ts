import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import { isStandardSchema } from "../domain/action.ts";
import { type Cost, FREE, toCost, toUsd } from "../domain/budget.ts";
import { formatDuration } from "../domain/duration.ts";
import { StoreError } from "../domain/errors.ts";
import type { Failure } from "../domain/failure.ts";
import { copyJson, type Json, type JsonObject } from "../domain/json.ts";
import { modelOf } from "../domain/model.ts";
import type { Instance } from "../projections/instance.ts";
import { derivedKey } from "../reading/call-key.ts";
import type { RunRecord } from "../reading/reader.ts";
import type { Overlays, Resolver } from "../reading/resolver.ts";
import { sha256 } from "../store/digest.ts";
import type { ActionContext } from "./action.ts";
import type { Engine } from "./engine.ts";
import { explain, Fault } from "./faults.ts";
import type { AnyAction } from "./host.ts";
import { expectFit, judge, parseInput, parseStandard } from "./validate.ts";

type Recorded = Overlays & { readonly instance: Instance };

interface Called {
  readonly output?: Json;
  readonly failure?: Pick<Failure, "kind" | "code"> & { readonly diagnostic: JsonObject };
  readonly cost: Cost;
}

interface Terms {
  readonly models?: boolean;
  /** In place of each node's own. */
  readonly timeoutMs?: number;
  readonly signal: AbortSignal;
}

/** Node fires a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Calls today's `read` actions on recorded inputs, outside any run: nothing is logged or stored. */
export class ReplayCaller {
  private readonly engine: Engine;
  private readonly run: RunRecord;
  private readonly resolver: Resolver;
  private readonly terms: Terms;

  constructor(engine: Engine, run: RunRecord, resolver: Resolver, terms: Terms) {
    this.engine = engine;
    this.run = run;
    this.resolver = resolver;
    this.terms = terms;
  }

  refuses({ instance }: Recorded): string | undefined {
    const { action: then, approval } = instance.node.call!;
    const today = this.engine.host.actions.get(then.name);
    if (then.effect !== "read") return "it has an effect";
    if (modelOf(then.name) !== undefined && !this.terms.models) return "models were not asked for";
    if (!today) return "it is not registered";
    if (today.effect !== "read") return "it has an effect today";
    return approval || today.approval ? "it needs an approval" : undefined;
  }

  async call(recorded: Recorded): Promise<Called> {
    const { host } = this.engine;
    this.engine.expectOpen();
    this.terms.signal.throwIfAborted();
    const { node } = recorded.instance;
    const action = host.actions.get(node.call!.action.name)!;
    const timeoutMs = Math.min(this.terms.timeoutMs ?? node.call!.timeoutMs, MAX_TIMER_MS);
    const stop = new AbortController();
    const leave = (): void => stop.abort();
    const timer = setTimeout(
      () => stop.abort(new Fault("timeout", `it ran for ${formatDuration(timeoutMs)}`)),
      timeoutMs,
    );
    const stopped = new Promise<never>((_, reject) =>
      stop.signal.addEventListener("abort", () => reject(stop.signal.reason)),
    );
    this.terms.signal.addEventListener("abort", leave);
    const charges: Cost[] = [];
    const cost = (): Cost =>
      charges.length === 0
        ? (toCost(action.maxCost) ?? FREE)
        : charges.reduce((a, b) => ({ microUsd: a.microUsd + b.microUsd, tokens: a.tokens + b.tokens }));
    try {
      const calling = this.invoke(action, recorded, stop.signal, Date.now() + timeoutMs, charges);
      return { output: await Promise.race([stopped, calling]), cost: cost() };
    } catch (error) {
      if (error instanceof StoreError) throw error;
      const { failure, details } = explain(error);
      // Through the host, so that no secret is shown.
      const shown = { kind: failure.kind, code: failure.code, diagnostic: { ...details, rejected: undefined } };
      return { failure: host.encode(shown, "failure").value as Called["failure"], cost: cost() };
    } finally {
      clearTimeout(timer);
      this.terms.signal.removeEventListener("abort", leave);
    }
  }

  private async invoke(
    action: AnyAction,
    recorded: Recorded,
    signal: AbortSignal,
    deadline: number,
    charges: Cost[],
  ): Promise<Json> {
    const { host, store } = this.engine;
    const { instance } = recorded;
    const secret = (name: string): string => {
      const value = host.secrets.valueFor(action.name, name);
      if (value !== undefined) return value;
      throw new Fault("input", `the host gives "${action.name}" no secret ${name}`, { code: "secret" });
    };
    const input = (await parseInput(
      action.input,
      copyJson(this.resolver.inputOf(instance, secret, recorded)),
    )) as never;
    const { microUsd, tokens } = toCost(action.quote?.(input) ?? action.maxCost) ?? FREE;
    const keyOf = (): string => derivedKey(this.run, instance, this.resolver.inputOf(instance, undefined, recorded));
    const artifacts = new Map<string, Buffer>();
    const ctx: ActionContext<unknown> = {
      signal,
      get key() {
        return keyOf();
      },
      runId: this.run.id,
      instance: instance.path,
      services: host.options.services ?? {},
      budget: { usd: toUsd(microUsd), tokens, deadline },
      charge: (usage) => void charges.push(toCost(usage)),
      emit: () => {},
      artifacts: {
        async put(bytes) {
          const content = host.secrets.scrubBytes(bytes);
          const artifact = sha256(content);
          artifacts.set(artifact, content);
          return { artifact, bytes: content.length };
        },
        get: async ({ artifact }) => Buffer.from(artifacts.get(artifact) ?? store.blobs.content(artifact)),
      },
    };
    const returned = await this.settle(action.run(input, ctx), signal);
    const schema = action.output;
    const parsed = isStandardSchema(schema) ? await parseStandard(schema, returned, "output") : returned;
    const { value } = host.encode(parsed, "output");
    if (!isStandardSchema(schema)) expectFit(schema, value, "output");
    judge(instance.node, value);
    return value;
  }

  /** An Effect runs with the harness's services, as it does in a run. */
  private async settle(result: unknown, signal: AbortSignal): Promise<unknown> {
    if (!Effect.isEffect(result)) return result;
    const fiber = this.engine.launcher.place.fork(Effect.scoped(result as Effect.Effect<unknown, unknown>), { signal });
    const exit = await new Promise<Exit.Exit<unknown, unknown>>((resolve) => fiber.addObserver(resolve));
    if (Exit.isSuccess(exit)) return exit.value;
    throw Cause.squash(exit.cause);
  }
}
