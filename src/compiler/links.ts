import type { Lookup } from "../domain/expression.ts";
import { type Condition, DEFAULT_CASE } from "../domain/graph.ts";
import type { Json } from "../domain/json.ts";
import { keepShapes } from "../domain/keep-shapes.ts";
import type { PlanEdge, PlanNode } from "../domain/plan.ts";
import {
  type Draft,
  type DraftNode,
  END,
  HANDLES_ALL,
  type Link,
  type LoopLink,
  ON_SUCCESS,
  type Site,
} from "./draft.ts";
import { NO_NAME } from "./leaves.ts";
import type { Use } from "./parse-expression.ts";
import { at, type Place, quote, Report, shorten, subject } from "./report.ts";

/** It has a `??`, so its operands may be missing. */
export const isOptional = (lookup: Lookup): boolean => lookup.operands.length > 1 || lookup.fallback !== undefined;

/** Turns `needs`, `anyOf`, references and `edges` into the draft's links. */
export function addLinks(draft: Draft, report: Report): void {
  const linker = new Linker(draft, report);
  let body = 0;
  for (const site of draft.sites) {
    linker.placement(site, draft.template.nodes[site.owner]!);
    linker.references(site.uses, site);
    for (; draft.bodies[body]?.owner === site.owner; body++) linker.references(draft.bodies[body]!.uses, site);
  }
  linker.references(draft.outputUses, undefined);
  draft.template.edges?.forEach((edge, index) => linker.route(edge, at(draft.place, "edges", index)));
}

class Linker {
  private readonly draft: Draft;
  private readonly report: Report;
  /** The candidates of the node being linked. */
  private candidates: Set<number> | undefined;
  private caseIndexes: Map<DraftNode, Map<Json, number>> | undefined;

  constructor(draft: Draft, report: Report) {
    this.draft = draft;
    this.report = report;
  }

  placement(site: Site, { anyOf, quorum, needs, outcome }: PlanNode): void {
    site.lowered.failsRun = outcome === "failed";
    this.candidates = anyOf && new Set();
    anyOf?.forEach((id, index) => this.candidate(id, site, at(site, "anyOf", index)));
    if (anyOf) site.lowered.quorum = quorum ?? 1;
    if (quorum !== undefined && quorum > (anyOf?.length ?? 0)) {
      const message = `${subject(site)} has a quorum of ${quorum} but ${anyOf?.length ?? "no"} candidates. Lower it, or add to "anyOf".`;
      this.report.error("bad-join", at(site, "quorum"), message);
    }
    for (let index = 0; needs && index < needs.length; index++) {
      const from = this.draft.ids.get(needs[index]!);
      if (from === undefined) this.unknown(needs[index]!, at(site, "needs", index), `${subject(site)} needs`);
      else if (this.candidates?.has(from)) this.needsCandidate(needs[index]!, at(site, "needs", index));
      else this.depend(from, site, "need");
    }
  }

  /** `consumer` is absent for the block's output, which waits for nothing. */
  references(uses: readonly Use[], consumer: Site | undefined): void {
    for (const use of uses) {
      const optional = isOptional(use.lookup);
      for (const { source, name } of use.lookup.operands) {
        if (source !== "output" && source !== "failure" && source !== "previous") continue;
        const from = this.draft.ids.get(name);
        if (from === undefined) this.unknown(name, use, `${subject(use)} has ${shorten(use.lookup.text)} and so reads`);
        else if (!consumer || source === "previous") this.draft.sites[from]!.lowered.exported = true;
        else if (!optional && this.candidates?.has(from)) this.needsCandidate(name, use);
        else this.depend(from, consumer, optional || source === "failure" ? "soft" : "need");
      }
    }
  }

  route(edge: PlanEdge, edgePlace: Place): void {
    const { ids, sites, loopLinks } = this.draft;
    const from = ids.get(edge.from);
    const place = { node: from === undefined ? undefined : edge.from, path: edgePlace.path };
    if (from === undefined) this.unknown(edge.from, at(place, "from"), "An edge leaves");
    const to = this.target(edge.to, place, "to");
    const exhaustedTo = this.target(edge.loop?.onExhausted, place, "loop", "onExhausted");
    if (from === undefined) return;
    const when = this.condition(edge, sites[from]!.lowered, place);
    if (to === undefined) return;
    if (!edge.loop) return this.add({ from, to, role: "route", when, place, after: undefined });
    const after: LoopLink = { from, to, role: "route", when, place, after: undefined, bound: edge.loop };
    loopLinks.push(after);
    if (exhaustedTo === undefined) return;
    this.add({ from, to: exhaustedTo, role: "route", when, place: at(place, "loop", "onExhausted"), after });
  }

  private target(id: string | undefined, place: Place, ...steps: string[]): number | undefined {
    if (id === undefined) return undefined;
    const to = id === "end" ? END : this.draft.ids.get(id);
    if (to === undefined) this.unknown(id, at(place, ...steps), "An edge leads to");
    return to;
  }

  private condition(edge: PlanEdge, source: DraftNode, place: Place): Condition {
    const { on, case: value } = edge;
    const given = [on, value, edge.default].filter((part) => part !== undefined).length;
    if (given > 1) {
      const message = `An edge from ${quote(edge.from)} has more than one of "on", "case" and "default". Keep one.`;
      this.report.error("bad-route", place, message);
    }
    if (value === undefined && !edge.default) {
      if (on === "failure" || on === "rejected" || on === "expired") source.handles = { ...source.handles, [on]: true };
      return on ? { on } : ON_SUCCESS;
    }
    const cases = (source.cases ??= { values: [], hasDefault: false });
    const indexes = (this.caseIndexes ??= new Map()).get(source) ?? new Map<Json, number>();
    this.caseIndexes.set(source, indexes);
    if (value === undefined ? cases.hasDefault : indexes.has(value)) {
      const what = value === undefined ? "default edges" : `edges for the case ${quote(value)}`;
      const message = `${quote(edge.from)} has two ${what}. Keep one, and let further nodes need its target.`;
      this.report.error("overlapping-cases", at(place, value === undefined ? "default" : "case"), message);
    }
    if (value === undefined) cases.hasDefault = true;
    else if (!indexes.has(value)) indexes.set(value, cases.values.push(value) - 1);
    return { on: "case", index: value === undefined ? DEFAULT_CASE : indexes.get(value)! };
  }

  private candidate(id: string, join: Site, place: Place): void {
    const from = this.draft.ids.get(id);
    if (from === undefined) return this.unknown(id, place, `${subject(join)} has the candidate`);
    if (this.candidates!.has(from)) {
      return this.report.error("bad-join", place, `${subject(join)} lists ${quote(id)} twice in "anyOf". Remove one.`);
    }
    this.candidates!.add(from);
    this.draft.sites[from]!.lowered.handles = HANDLES_ALL;
    this.add({ from, to: join.owner, role: "candidate", when: ON_SUCCESS, place, after: undefined });
  }

  private depend(from: number, consumer: Site, role: "need" | "soft"): void {
    // A node's dependencies are added together and after its candidates, so a repeat can only be the last link.
    const last = this.draft.outs[from]!.at(-1);
    if (last?.to !== consumer.owner || last.role === "candidate") {
      this.add({ from, to: consumer.owner, role, when: ON_SUCCESS, place: consumer, after: undefined });
    } else if (role === "need") last.role = role;
  }

  private add(link: Link): void {
    (link.to === END ? this.draft.ends : this.draft.outs[link.from]!).push(link);
  }

  private needsCandidate(id: string, place: Place): void {
    const message = `${subject(place)} depends on its own candidate ${quote(id)}, which may lose. Read \${winner.output} instead.`;
    this.report.error("bad-join", place, message);
  }

  private unknown(id: string, place: Place, lead: string): void {
    if (id === NO_NAME) return;
    const advice = this.draft.name === undefined ? "Add it, or mend the id." : "A template sees only its own nodes.";
    const mend = this.report.suggest(id, this.draft.ids, advice);
    this.report.error("unknown-node", place, `${lead} ${quote(id)}, which is not a node.${mend}`);
  }
}

keepShapes(new Linker({} as Draft, new Report()));
