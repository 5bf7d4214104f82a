import * as Effect from "effect/Effect";
import * as Latch from "effect/Latch";
import { Deadlines } from "../domain/deadlines.ts";
import type { Clock } from "./clock.ts";
import type { LiveRun } from "./live-run.ts";

/** How long the harness may keep the host's thread before it lets the event loop turn. */
export const SLICE_MS = 1;
const SETTLED = Promise.resolve();

/** When each run is next to be stepped: one queue, one deadline heap and one timer for the whole harness. */
export class Loop {
  readonly deadlines = new Deadlines<LiveRun>();
  private readonly marked = new Set<LiveRun>();
  private readonly latch = Latch.makeUnsafe();
  private readonly clock: Clock;
  /** When a pool has room again for a run that waits for it. */
  poolsAt = Infinity;
  private timerAt = Infinity;
  private cancelTimer: (() => void) | undefined;

  constructor(clock: Clock) {
    this.clock = clock;
  }

  /**
   * Yields to the event loop before it ticks, so that whatever finishes at about the same moment shares a commit. Work
   * that finishes without any I/O gains nothing from that, and is ticked at once for the rest of the slice.
   */
  run(tick: () => void): Effect.Effect<never> {
    const slice = Effect.callback<void>((resume) => {
      const until = performance.now() + SLICE_MS;
      const goOn = (): void => {
        if (this.marked.size > 0 && performance.now() < until) return turn();
        this.arm();
        resume(Effect.void);
      };
      // A lone job that has finished has nothing to wait for, and `nextTick` costs a tenth of its whole step.
      const afterMicrotasks = (): void => (this.hasAllResults ? goOn() : process.nextTick(goOn));
      const turn = (): void => {
        this.latch.closeUnsafe();
        tick();
        void SETTLED.then(afterMicrotasks);
      };
      turn();
    });
    return Effect.forever(Effect.andThen(Effect.andThen(this.latch.await, Effect.yieldNow), slice), {
      disableYield: true,
    });
  }

  readonly mark = (live: LiveRun): void => {
    this.marked.add(live);
    this.latch.openUnsafe();
  };

  wake(): void {
    this.latch.openUnsafe();
  }

  forget(live: LiveRun): void {
    this.marked.delete(live);
    this.deadlines.delete(live);
  }

  get isIdle(): boolean {
    return this.marked.size === 0;
  }

  private get hasAllResults(): boolean {
    if (this.marked.size !== 1 || this.deadlines.size !== 1) return false;
    const { inbox, jobs } = this.marked.values().next().value!;
    return inbox.length === jobs.size;
  }

  /** The runs to step now. Those that the caller does not get to stay marked. */
  *take(now: number): Generator<LiveRun> {
    for (let due = this.deadlines.takeDue(now); due; due = this.deadlines.takeDue(now)) this.marked.add(due);
    for (const live of this.marked) {
      this.marked.delete(live);
      yield live;
    }
  }

  /** A timer that is due sooner is left alone: waking early costs less than setting a timer after every slice. */
  arm(): void {
    const at = Math.min(this.deadlines.next, this.poolsAt);
    // A clock that is moved by hand may have passed it since the tick, and then rings only when it is moved again.
    if (this.marked.size > 0 || at <= this.clock.now()) this.wake();
    if (at >= this.timerAt && at !== Infinity) return;
    this.cancelTimer?.();
    this.timerAt = at;
    this.cancelTimer = at === Infinity ? undefined : this.clock.wakeAt(at, this.fire);
  }

  private readonly fire = (): void => {
    this.timerAt = Infinity;
    this.wake();
  };
}
