import type * as Context from "effect/Context";
import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import { parseDuration } from "../domain/duration.ts";
import { STOP_GRACE_MS } from "../domain/limits.ts";
import * as Is from "../domain/option-rules.ts";
import { Store } from "../store/store.ts";
import type { CloseOptions } from "./api.ts";
import { type Task, task } from "./effectful.ts";
import { closedError, Engine } from "./engine.ts";
import type { Host } from "./host.ts";
import { keepSampleRun } from "./sample-run.ts";
import { tick } from "./tick.ts";

const DEFAULT_GRACE_MS = 10_000;

export interface Opened {
  readonly engine: Engine;
  readonly close: (options?: CloseOptions) => Task<void>;
}

/** Opens the store, unless it is given one, and starts the loop. It runs nothing. `context` is what Effect actions can ask for. */
export function open(host: Host, context: Context.Context<never>, store?: Store): Task<Opened> {
  return task(() => {
    const { options } = host;
    if (!options.passive) keepSampleRun();
    const engine = new Engine(host, store ?? new Store(options.dir ?? ".graph-harness", options.create), context);
    const loop = Effect.runFork(engine.loop.run(() => tick(engine)));
    let closing: Fiber.Fiber<void, Effect.Error<Task<void>>> | undefined;
    const close = (given: CloseOptions = {}): Task<void> =>
      Effect.flatMap(
        task(() => {
          Is.checkOptions("close", given, { grace: Is.DURATION });
          const winding = windDown(engine, parseDuration(given.grace) ?? DEFAULT_GRACE_MS);
          // In a fiber of its own, so that the store is closed even if the caller stops waiting.
          return (closing ??= Effect.runFork(
            Effect.ensuring(
              winding,
              Effect.andThen(
                Fiber.interrupt(loop),
                Effect.sync(() => shut(engine)),
              ),
            ),
          ));
        }),
        Fiber.join,
      );
    return { engine, close };
  });
}

const windDown = Effect.fnUntraced(function* (engine: Engine, graceMs: number) {
  engine.phase = "closing";
  const interrupt = (spareCostly: boolean): Task<void> =>
    Effect.suspend(() => {
      const runs = [...engine.live.values()];
      for (const live of runs) {
        live.passive = true;
        engine.submit(live, { type: "interrupt", cause: "close", spareCostly });
      }
      // Each is waited for even if another fails, so that one bad run costs the rest nothing.
      const exits = Effect.forEach(
        runs.map(({ released }) => released),
        (released) => Effect.exit(Deferred.await(released)),
      );
      return Effect.flatMap(exits, (all) => Effect.all(all, { discard: true }));
    });
  yield* Effect.timeoutOption(interrupt(true), graceMs);
  yield* interrupt(false);
  yield* Effect.timeoutOption(
    Effect.promise(() => Promise.all(engine.launcher.stopping)),
    STOP_GRACE_MS,
  );
  // Records the writes that have stopped meanwhile.
  yield* interrupt(false);
});

function shut(engine: Engine): void {
  for (const live of engine.live.values()) engine.drop(live, closedError());
  halt(engine);
  try {
    engine.leases.retire();
  } catch {
    // The heartbeat then runs out by itself.
  }
  engine.store.close();
}

/** Stops where it is and writes nothing more, as a crash would. */
export function halt(engine: Engine): void {
  engine.phase = "closed";
  for (const live of engine.live.values()) engine.letGo(live, Effect.fail(closedError()));
  engine.loop.poolsAt = Infinity;
  engine.loop.arm();
  engine.watch.notifyAll();
  engine.watch.stop();
}
