import { blankNode } from "../domain/blank-node.ts";
import { toCaps } from "../domain/budget.ts";
import type { Expression } from "../domain/expression.ts";
import type { Block, Graph, Node } from "../domain/graph.ts";
import type { Json } from "../domain/json.ts";
import { keepShapes } from "../domain/keep-shapes.ts";
import { builtIn, type NodeBody, type PlanDocument, type PlanNode, type PlanTemplate } from "../domain/plan.ts";
import { assemble, type Seal } from "./assemble.ts";
import { type Draft, type DraftNode, HANDLES_ALL, type Site } from "./draft.ts";
import { NO_NAME } from "./leaves.ts";
import { addLinks } from "./links.ts";
import { findLoops, tooDeep } from "./loops.ts";
import { BUILT_IN, EXPIRES_MS, lowerCall, msOr, type Settings, settingsOver } from "./lower-call.ts";
import { type Catalog, lowerAgent, lowerModelCall, objectOf, settingsOf } from "./lower-model.ts";
import { parseExpression, type Use } from "./parse-expression.ts";
import { at, type Place, quote, Report, subject, TOP } from "./report.ts";

const RESERVED = new Set(["input", "item", "winner", "winners", "secret", "end"]);
const NO_HOMES: Block["homes"] = new Map();
/** Stands in for a template that could not be lowered. */
const EMPTY: Block = {
  kind: "plan",
  nodes: [],
  homes: NO_HOMES,
  input: undefined,
  output: undefined,
  contract: undefined,
};

const KINDS: Record<NonNullable<NodeBody["type"]>, Node["kind"]> = {
  task: "work",
  llm: "work",
  agent: "scope",
  branch: "work",
  ask: "wait",
  sleep: "wait",
  foreach: "scope",
  plan: "scope",
};

/** Turns a well-shaped document into a graph, and reports the faults of structure that it meets on the way. */
export class Lowering {
  /** The plan and each template that was lowered. */
  readonly drafts: Draft[] = [];
  private readonly document: PlanDocument;
  private readonly catalog: Catalog;
  private readonly maxNesting: number;
  private readonly report: Report;
  private readonly defaults: Settings;
  private readonly concurrency: number;
  /** A template is `undefined` here while it is being lowered. */
  private readonly templates = new Map<string, Block | undefined>();
  private readonly sizes = new Map<Block, { readonly depth: number; readonly nesting: number }>();
  private templateNames: string[] | undefined;
  private openScopes = 0;
  private refusedNesting = false;

  constructor(document: PlanDocument, catalog: Catalog, maxNesting: number, report: Report) {
    this.document = document;
    this.catalog = catalog;
    this.maxNesting = maxNesting;
    this.report = report;
    this.defaults = document.defaults ? settingsOver(BUILT_IN, document.defaults) : BUILT_IN;
    this.concurrency = document.concurrency ?? builtIn.concurrency;
  }

  graph(bindings: Graph["bindings"]): Graph {
    const root = this.block(this.document, undefined, TOP);
    if (this.sizes.get(root)!.nesting > this.maxNesting) this.refuseNesting(TOP);
    return { document: this.document, bindings, concurrency: this.concurrency, root };
  }

  template(name: string, user: Place): Block {
    const { templates = {} } = this.document;
    const known = this.templates.get(name);
    if (known) return known;
    if (this.templates.has(name)) {
      const message = `${subject(user)} runs the template ${quote(name)} from inside itself. Use a loop or a foreach to repeat work.`;
      this.report.error("recursive-template", at(user, "template"), message);
    } else if (Object.hasOwn(templates, name)) {
      if (this.openScopes >= this.maxNesting) return this.refuseNesting(user);
      this.templates.set(name, undefined);
      this.openScopes++;
      const block = this.block(templates[name]!, name, at(TOP, "templates", name));
      this.openScopes--;
      this.templates.set(name, block);
      return block;
    } else if (name !== NO_NAME) {
      const mend = this.report.suggest(name, (this.templateNames ??= Object.keys(templates)), 'Add it to "templates".');
      const message = `${subject(user)} runs ${quote(name)}, which is not a template.${mend}`;
      this.report.error("unknown-template", at(user, "template"), message);
    }
    return EMPTY;
  }

  private block(template: PlanTemplate, name: string | undefined, place: Place): Block {
    const ids = new Map<string, number>();
    const bodies: Site[] = [];
    const sites = template.nodes.map((node, index) => {
      const path = name === undefined ? ["nodes", index] : ["templates", name, "nodes", index];
      const site = this.site(node, { node: node.id, path }, index, undefined, bodies);
      this.name(node, site, ids);
      return site;
    });
    const outputUses: Use[] = [];
    const output = this.expression(template.output, place, "output", outputUses);
    const outs = sites.map(() => []);
    const draft: Draft = {
      name,
      template,
      place,
      ids,
      sites,
      bodies,
      outputUses,
      outs,
      loopLinks: [],
      ends: [],
      loops: [],
      loopOf: [],
      order: undefined,
    };
    addLinks(draft, this.report);
    findLoops(draft, this.maxNesting, this.report);
    const block = Object.assign(assemble(draft, this.seal, this.report), {
      input: template.input,
      output,
      contract: template.contract,
    });
    this.drafts.push(draft);
    return block;
  }

  private name({ id }: PlanNode, site: Site, ids: Map<string, number>): void {
    if (RESERVED.has(id)) {
      const message = `${quote(id)} has a meaning of its own in references and edges. Give the node another id.`;
      this.report.error("reserved-id", at(site, "id"), message);
    } else if (ids.has(id)) {
      this.report.error("duplicate-id", at(site, "id"), `Two nodes have the id ${quote(id)}. Rename one.`);
    } else if (id !== NO_NAME) ids.set(id, site.owner);
  }

  private site(source: NodeBody, place: Place, owner: number, parent: Site | undefined, bodies: Site[]): Site {
    const node: DraftNode = blankNode(KINDS[source.type ?? "task"], parent ? "" : place.node!, source);
    const uses: Use[] = [];
    const site: Site = { node: place.node, path: place.path, source, lowered: node, owner, parent, uses };
    if (source.type === "sleep") {
      node.wait = { for: "time", ms: msOr(source.duration, 0) };
      return site;
    }
    node.contract = source.contract;
    if (source.type === "ask") {
      const { prompt, input } = source;
      node.input = parseExpression(input === undefined ? { prompt } : { prompt, input }, site, uses, this.report);
      node.wait = { for: "answer", ms: msOr(source.expires, EXPIRES_MS) };
    } else if (source.type === "llm" || source.type === "agent") {
      const parsed = (key: string, value: Json | undefined) => this.expression(value, site, key, uses);
      const system = ["system", parsed("system", source.system)] as const;
      if (source.type === "llm") {
        node.call = lowerModelCall(source, this.defaults, this.catalog);
        node.input = objectOf([...settingsOf(source, node.call), system, ["prompt", parsed("prompt", source.prompt)]]);
      } else {
        node.scope = lowerAgent(source, this.defaults, this.catalog, this.seal);
        node.input = objectOf([
          system,
          ["prompt", parsed("goal", source.goal)],
          ["input", parsed("input", source.input)],
        ]);
      }
    } else if (source.type === "foreach") {
      const { max, concurrency = this.concurrency, onItemFailure = "fail", limits } = source;
      node.input = this.expression(source.over, site, "over", uses);
      const item = this.site(source.body, at(site, "body"), owner, site, bodies);
      bodies.push(item);
      if (onItemFailure !== "fail") item.lowered.handles = HANDLES_ALL;
      item.lowered.exported = true;
      const body = this.seal("item", [item.lowered], NO_HOMES, [0]);
      node.scope = { frames: "items", body, limits: limits && toCaps(limits), max, concurrency, onItemFailure };
    } else {
      node.input = this.expression(source.input, site, "input", uses);
      if (source.type === "branch") node.formula = source.expr;
      else if (source.type !== "plan") node.call = lowerCall(source, this.defaults, this.catalog);
      else
        node.scope = {
          frames: "once",
          body: this.template(source.template, site),
          limits: source.limits && toCaps(source.limits),
        };
    }
    return site;
  }

  private expression(value: Json | undefined, place: Place, key: string, uses: Use[]): Expression | undefined {
    return value === undefined ? undefined : parseExpression(value, at(place, key), uses, this.report);
  }

  private readonly seal: Seal = (kind, nodes, homes, order) => {
    let depth = 1;
    let nesting = 0;
    for (let position = order.length - 1; position >= 0; position--) {
      const node = nodes[order[position]!]!;
      const inner = node.scope && this.sizes.get(node.scope.body);
      let after = 0;
      for (const edge of node.out) after = Math.max(after, nodes[edge.to]!.rank);
      node.rank = after + (inner?.depth ?? 1);
      depth = Math.max(depth, node.rank);
      if (inner) nesting = Math.max(nesting, inner.nesting + 1);
    }
    const block: Block = { kind, nodes, homes, input: undefined, output: undefined, contract: undefined };
    this.sizes.set(block, { depth, nesting });
    return block;
  };

  private refuseNesting(place: Place): Block {
    if (!this.refusedNesting) this.report.error("too-deep", place, tooDeep(this.maxNesting));
    this.refusedNesting = true;
    return EMPTY;
  }
}

keepShapes(new Lowering({} as PlanDocument, {} as Catalog, 0, new Report()));
