import { isFinal } from "../domain/states.ts";
import type { Frame } from "../projections/instance.ts";
import { accept } from "./accept.ts";
import { advance } from "./advance.ts";
import { advanceRun, enforceTimeBudget } from "./advance-run.ts";
import { dispatch, wakeDeferred } from "./dispatch.ts";
import type { Input } from "./input.ts";
import type { Run } from "./run.ts";

/**
 * Takes inputs in, and goes on deciding until the run waits for a job, a timer or a person; or has `questions` or
 * `wantsOutput` for the host to answer in another step; or is out of `fuel` until its decisions are taken.
 */
export function step(run: Run, inputs: readonly Input[] = []): void {
  // Before any result that came in with it, or the gap would count as active time.
  if (run.state.status === "running" && inputs.some(isWaking))
    run.emit({ type: "run_resumed", owner: run.world.owner });
  for (const input of inputs) accept(run, input);
  run.deferred.reopen();
  // After the inputs, so that a result that has arrived is not thrown away for being a moment late.
  wakeDue(run, run.timers);
  wakeDue(run, run.expiries);
  while (drainAgenda(run)) {
    const { seq } = run.state;
    if (run.questions.size > 0) return;
    if (run.carries?.takeNext(run) || wakeDeferred(run)) continue;
    enforceTimeBudget(run);
    if (run.state.seq === seq && !run.holdsCalls) dispatch(run);
    if (run.state.seq === seq) advanceRun(run);
    if (run.state.seq === seq) return;
  }
}

const isWaking = (input: Input): boolean => input.type === "interrupt" && input.cause === "sleep";

function wakeDue(run: Run, deadlines: Run["timers"]): void {
  while (deadlines.next <= run.world.now) run.changed(deadlines.takeDue(run.world.now)!);
}

/** False if the fuel ran out first. */
function drainAgenda(run: Run): boolean {
  const { agenda, stoppedFrames } = run;
  do {
    while (agenda.size > 0) {
      if (run.fuel <= 0) return false;
      run.fuel--;
      advance(run, agenda.take());
    }
    // Only now, so that what a failure itself skips is recorded as skipped, and not as cancelled.
    if (stoppedFrames.length > 0) for (const frame of stoppedFrames.splice(0)) revisit(run, frame);
  } while (agenda.size > 0);
  return true;
}

/** From the end of the frame backwards, so that an instance is cancelled before its dependency is. */
function revisit(run: Run, frame: Frame): void {
  const open = frame.instances.filter((instance) => !isFinal(instance.state));
  for (const instance of open.sort((a, b) => a.node.rank - b.node.rank)) {
    run.changed(instance);
    for (const inner of instance.frames?.all ?? []) if (inner.unsettled > 0) revisit(run, inner);
  }
}
