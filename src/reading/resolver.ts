import { withDefaults } from "../compiler/contract.ts";
import type { Expression, Lookup, Reference } from "../domain/expression.ts";
import { isList, type Json, type JsonObject, setMember, valueAt } from "../domain/json.ts";
import type { ToolResult } from "../domain/model.ts";
import type { Patch } from "../domain/plan.ts";
import type { Effect } from "../projections/effects.ts";
import { type Frame, type Instance, isLoop } from "../projections/instance.ts";
import { applyPatch } from "../recovery/patch.ts";

/** A reference points at nothing, and has no `??` to fall back on. */
export class Unresolved extends Error {}

/** What was laid over a node's own input: by recovery, then by an approver. */
export type Overlays = Pick<Effect, "patches" | "edit">;

interface Place {
  readonly frame: Frame;
  readonly instance: Instance | undefined;
  readonly secret: (name: string) => string;
  /** The item of a frame that is not open yet. */
  readonly item?: Json;
}

const placeholder = (name: string): string => `\${secret.${name}}`;

/**
 * Works out inputs and outputs from a run's state, which is why the log need not hold them. What it returns is shared
 * with the plan and with other readers, so it must be copied before the user's code gets it.
 */
export class Resolver {
  private readonly read: (ref: string) => Json;
  private readonly maxText: number;
  /** Every frame of a scope reads its input, so it is resolved once. */
  private readonly scopeInputs = new WeakMap<Instance, Json>();

  constructor(read: (ref: string) => Json, maxText = Infinity) {
    this.read = read;
    this.maxText = maxText;
  }

  /** Without `secret`, each secret stands as its reference, which is the form that is stored and shown. */
  inputOf(instance: Instance, secret = placeholder, overlays?: Overlays): Json {
    const { node, frame } = instance;
    let input = node.input ? this.evaluate(node.input, { frame, instance, secret }) : {};
    if (frame.block.kind === "tool") input = this.read(frame.input);
    else if (frame.block.kind === "turn") input = { ...(input as JsonObject), ...this.conversationOf(frame) };
    for (const patch of (overlays ?? instance).patches) {
      input = applyPatch(input, typeof patch === "number" ? node.call!.fallbacks[patch]! : (this.read(patch) as Patch));
    }
    const edit = overlays ? overlays.edit : instance.approval?.decision?.value;
    return edit === undefined ? input : applyPatch(input, { input: this.read(edit) as JsonObject });
  }

  /** A sub-plan's input, with its defaults, or the list of a foreach. */
  scopeInputOf(scope: Instance): Json {
    let input = this.scopeInputs.get(scope);
    if (input === undefined) {
      const schema = scope.node.scope!.body.input;
      input = this.inputOf(scope);
      this.scopeInputs.set(scope, (input = schema ? withDefaults(schema, input) : input));
    }
    return input;
  }

  /** What a foreach that is nested straight inside `outer` will run over, for one item of the foreach around it. */
  listAhead(outer: Instance, over: Expression, item: Json): Json {
    return this.evaluate(over, { frame: outer.frame, instance: outer, secret: placeholder, item });
  }

  forget(scope: Instance): void {
    this.scopeInputs.delete(scope);
  }

  outputOf(frame: Frame): Json {
    const { output } = frame.block;
    return output ? this.evaluate(output, { frame, instance: undefined, secret: placeholder }) : null;
  }

  /** A turn sees the agent's goal and input and its own earlier turns, and nothing else of the run. */
  private conversationOf({ scope, index }: Frame): JsonObject {
    const { all, agent } = scope!.frames!;
    const history: { turn: Json; results: ToolResult[] }[] = [];
    for (const { block, instances } of all.slice(0, index)) {
      if (block.kind === "turn") history.push({ turn: this.outputIfAny(instances[0])!, results: [] });
      else history.at(-1)!.results.push(this.resultOf(instances[0]!));
    }
    return { ...(this.scopeInputOf(scope!) as JsonObject), history, last: agent!.lastTurn === history.length + 1 };
  }

  private resultOf({ output, failure, request }: Instance): ToolResult {
    if (output !== undefined) return { output: this.read(output) };
    const { kind, code, message = kind === "rejected" ? request?.decision?.note : undefined } = failure!;
    return { failure: { kind, ...(code && { code }), ...(message && { message: this.read(message) as string }) } };
  }

  private evaluate(expression: Expression, place: Place): Json {
    switch (expression.kind) {
      case "literal":
        return expression.value;
      case "lookup":
        return this.lookUp(expression, place);
      case "text":
        return this.join(expression.parts, place);
      case "list":
        return expression.items.map((item) => this.evaluate(item, place));
      case "object": {
        const object: Record<string, Json> = {};
        for (const [key, member] of expression.members) setMember(object, key, this.evaluate(member, place));
        return object;
      }
    }
  }

  private join(parts: readonly (string | Lookup)[], place: Place): string {
    let text = "";
    for (const part of parts) {
      text += typeof part === "string" ? part : asText(this.lookUp(part, place));
      if (text.length > this.maxText)
        throw new Unresolved(`a text is larger than the limit of ${this.maxText} bytes (limits.valueBytes)`);
    }
    return text;
  }

  private lookUp({ operands, fallback, text }: Lookup, place: Place): Json {
    for (const reference of operands) {
      const value = valueAt(this.rootOf(reference, place), reference.path);
      if (value !== undefined) return value;
    }
    if (fallback !== undefined) return fallback;
    const last = operands.at(-1)!;
    if (last.source === "failure") return null;
    const source = last.source === "output" ? find(place.frame, last.name) : undefined;
    const unfinished = last.source === "output" && source?.state !== "executed";
    // A `reserve` node runs on whatever has finished.
    if (unfinished && place.instance?.node.call?.reserve) return null;
    const cause = unfinished ? `"${last.name}" is ${source?.state ?? "skipped"}` : "there is no such member";
    throw new Unresolved(`${text} has no value: ${cause}. Add ?? and a fallback if that is expected.`);
  }

  private rootOf({ source, name }: Reference, { frame, instance, secret, item }: Place): Json | undefined {
    switch (source) {
      case "output":
        return this.outputIfAny(find(frame, name));
      case "input": {
        const { scope, input } = around(frame, ({ block }) => block.kind === "plan")!;
        return scope ? this.scopeInputOf(scope) : this.read(input);
      }
      case "item": {
        if (item !== undefined) return item;
        const { scope, index } = around(frame, ({ block }) => block.kind === "item")!;
        const items = this.scopeInputOf(scope!);
        return isList(items) ? items[index] : undefined;
      }
      case "failure": {
        const failure = find(frame, name)?.failure;
        return failure && { kind: failure.kind, code: failure.code ?? null };
      }
      case "previous": {
        const round = around(frame, ({ block }) => block.kind === "round" && block.homes.has(name));
        const before = round?.scope!.frames!.all[round.index - 1];
        return before && this.outputIfAny(find(before, name));
      }
      case "secret":
        return secret(name);
      default: {
        let joiner = instance;
        while (joiner && !joiner.join) joiner = joiner.frame.scope;
        const winners = joiner?.join!.winners.map((won) => ({ id: won.node.id, output: this.outputIfAny(won)! }));
        return source === "winners" ? winners : winners?.[0];
      }
    }
  }

  outputIfAny(instance: Instance | undefined): Json | undefined {
    return instance?.output === undefined ? undefined : this.read(instance.output);
  }
}

const asText = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));

/** The nearest frame that passes `test`. Items and rounds see the nodes around them; a sub-plan does not. */
function around(start: Frame, test: (frame: Frame) => boolean): Frame | undefined {
  let frame = start;
  for (; !test(frame); frame = frame.scope!.frame) if (frame.block.kind === "plan") return undefined;
  return frame;
}

/** From outside a loop, an id means the instance of the last round. */
function find(from: Frame, id: string): Instance | undefined {
  let frame = from.block.homes.has(id) ? from : around(from, ({ block }) => block.homes.has(id));
  while (frame) {
    const instance: Instance = frame.instances[frame.block.homes.get(id)!]!;
    if (!isLoop(instance.node)) return instance;
    frame = instance.frames?.all.at(-1);
  }
  return undefined;
}
