import { Deadlines } from "../domain/deadlines.ts";
import { isFinal } from "../domain/states.ts";
import { type Batch, MAX_BATCH_EVENTS } from "../events/batch.ts";
import type { Event } from "../events/event.ts";
import { apply } from "../projections/apply.ts";
import type { Effect } from "../projections/effects.ts";
import type { Frame, Instance } from "../projections/instance.ts";
import type { Job } from "../projections/jobs.ts";
import type { RunState, Watcher } from "../projections/run-state.ts";
import { Agenda } from "./agenda.ts";
import { CarryQueue } from "./carry.ts";
import { Deferred } from "./deferred.ts";
import type { Question, Quote } from "./input.ts";
import { ReadySet } from "./ready-set.ts";
import type { World } from "./world.ts";

/** What the steps since the last commit came to: events to commit, and then acts that follow from them. */
export interface Decisions {
  readonly batches: Batch[];
  readonly started: Job[];
  readonly ended: Job[];
}

/** How many instances are looked at between two commits, so that a huge plan never holds the thread for long. */
const FUEL = 2048;

const undecided = (): Decisions => ({ batches: [], started: [], ended: [] });

/**
 * A run's state together with the scheduler's indexes over it. The indexes hold nothing that the state does not imply:
 * a new `Run` around a refolded state finds them again by looking once at every open instance.
 */
export class Run implements Watcher {
  readonly state: RunState;
  readonly world: World;

  readonly agenda = new Agenda();
  readonly stoppedFrames: Frame[] = [];
  readonly ready = new ReadySet();
  readonly questions = new Map<Instance, Question>();
  /** For the next attempt of each call whose price depends on its input. */
  readonly quotes = new WeakMap<Instance, Quote>();
  wantsOutput = false;
  /** While commands wait to be obeyed, so that no call starts that one of them is meant to prevent. */
  holdsCalls = false;
  /** Timeouts, backoffs and sleeps keep a run running. The expiries of requests do not. */
  readonly timers = new Deadlines<Instance>();
  readonly expiries = new Deadlines<Instance>();
  /** Of the time budget, or of the run's own job. */
  deadline = Infinity;
  readonly deferred = new Deferred();
  /** Needing code that this host does not have, with the reason. */
  readonly stalled = new Map<Instance, string>();
  /** Candidates that lost and go on, by the instance that still waits for them. */
  readonly spared = new Map<Instance, Set<Instance>>();
  carries: CarryQueue | undefined;
  undoQueue: Effect[] | undefined;
  fuel = FUEL;
  private decisions = undecided();

  constructor(state: RunState, world: World) {
    this.state = state;
    this.world = world;
    state.watcher = this;
    for (const instance of state.instances.values()) if (!isFinal(instance.state)) this.agenda.add(instance);
  }

  /** When the run must be stepped again even if nothing happens. */
  get nextDeadline(): number {
    return Math.min(this.deadline, this.timers.next, this.expiries.next);
  }

  get carryQueue(): CarryQueue {
    return (this.carries ??= new CarryQueue());
  }

  emit(event: Event, about?: Instance): void {
    const { state, world } = this;
    const paused = state.status === "waiting" || state.status === "blocked";
    if (paused && event.type !== "run_paused" && event.type !== "run_resumed" && event.type !== "run_forked") {
      this.emit({ type: "run_resumed", owner: world.owner });
    }
    apply(state, event, world.now, about);
    const { batches } = this.decisions;
    const { planVersion, seq } = state;
    const last = batches.at(-1);
    if (last?.at === world.now && last.planVersion === planVersion && last.events.length < MAX_BATCH_EVENTS) {
      last.events.push(event);
    } else batches.push({ seq, at: world.now, planVersion, events: [event] });
  }

  takeDecisions(): Decisions {
    const { decisions } = this;
    this.decisions = undecided();
    this.fuel = FUEL;
    return decisions;
  }

  changed(instance: Instance): void {
    this.agenda.add(instance);
  }

  stopped(frame: Frame): void {
    this.stoppedFrames.push(frame);
  }

  jobStarted(job: Job): void {
    this.decisions.started.push(job);
  }

  jobEnded(job: Job): void {
    this.decisions.ended.push(job);
    this.deferred.reopen(job.instance?.frame.account);
  }
}
