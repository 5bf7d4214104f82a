import type { Expression, Reference } from "../domain/expression.ts";
import type { Scope } from "../domain/graph.ts";
import type { Path } from "../domain/json.ts";
import { keepShapes } from "../domain/keep-shapes.ts";
import type { PlanNode } from "../domain/plan.ts";
import { toJsonSchema } from "./contract.ts";
import type { Draft, DraftNode, Site } from "./draft.ts";
import { type Formula, parseFormula } from "./formula.ts";
import { Part, type Possible, possibleOf, recordOf, stepInto, typeOf, union } from "./possible.ts";
import type { Rules } from "./rules.ts";

const TEXT = possibleOf({ type: "string" });
const NULL = possibleOf({ type: "null" });
const FAILURE = union([recordOf({ kind: { type: "string" }, code: true }), NULL]);
/** Branches can pass a value along without end. Following only a few keeps the stack shallow. */
const MAX_DEPTH = 40;

/** What the contracts of one plan or template say about its values. */
export class Inference {
  private readonly draft: Draft;
  private readonly actions: Rules["actions"];
  private readonly known = new Map<Site | PlanNode, Possible>();
  private bodies: Map<Site | undefined, Site> | undefined;
  private depth = 0;

  constructor(draft: Draft, actions: Rules["actions"]) {
    this.draft = draft;
    this.actions = actions;
  }

  /** `site` is absent for the block's output. */
  ofExpression(expression: Expression, site: Site | undefined): Possible {
    if (expression.kind !== "lookup") return ofForm(expression);
    const { operands, fallback } = expression;
    const parts = operands.map((operand) => follow(this.ofSource(operand, site), operand.path));
    if (fallback !== undefined) parts.push(possibleOf({ type: typeOf(fallback) }));
    const possible = union(parts);
    // A reference that is ruled out has been reported as such.
    return possible?.length ? possible : undefined;
  }

  /** The value that a reference's path starts from. */
  ofSource({ source, name }: Reference, site: Site | undefined): Possible {
    switch (source) {
      case "input":
        return possibleOf(this.draft.template.input);
      case "secret":
        return TEXT;
      case "failure":
        return FAILURE;
      case "item":
        return site?.parent && stepInto(this.ofExpression(site.parent.lowered.input!, site.parent));
      case "winner":
        return site && this.ofWinner(site);
      case "winners":
        return site && possibleOf({ type: "array", items: new Part(this.ofWinner(site)) });
      default:
        return this.ofId(name);
    }
  }

  ofOutput(site: Site): Possible {
    if (this.known.has(site) || this.depth >= MAX_DEPTH) return this.known.get(site);
    this.known.set(site, undefined);
    this.depth++;
    const possible = this.infer(site);
    this.depth--;
    this.known.set(site, possible);
    return possible;
  }

  private ofId(id: string): Possible {
    const index = this.draft.ids.get(id);
    return index === undefined ? undefined : this.ofOutput(this.draft.sites[index]!);
  }

  private ofWinner({ owner }: Site): Possible {
    const join = this.draft.template.nodes[owner]!;
    if (join.anyOf?.length && !this.known.has(join)) {
      const output = new Part(union(join.anyOf.map((id) => this.ofId(id))));
      this.known.set(join, recordOf({ id: { type: "string" }, output }));
    }
    return this.known.get(join);
  }

  private infer(site: Site): Possible {
    const { contract, call, wait, scope } = site.lowered;
    if (contract !== undefined) return possibleOf(contract);
    if (site.source.type === "llm" || site.source.type === "agent") return TEXT;
    if (scope) return this.ofScope(site, scope);
    if (wait) return wait.for === "time" ? NULL : undefined;
    if (!call) return this.ofBranch(site);
    const schema = this.actions.get(call.action.name)?.output;
    return schema === undefined ? undefined : possibleOf(toJsonSchema(schema, "output"));
  }

  private ofBranch(site: Site): Possible {
    const { outcomes, path } = formulaOf(site.lowered) ?? {};
    if (outcomes) return possibleOf({ enum: outcomes });
    const { input } = site.lowered;
    const member = input?.kind === "object" ? input.members.find(([key]) => key === path?.[0])?.[1] : undefined;
    const possible = member && follow(this.ofExpression(member, site), path!.slice(1));
    return possible?.length ? possible : undefined;
  }

  private ofScope(site: Site, scope: Scope): Possible {
    if (scope.frames !== "items") {
      const { contract, output, nodes } = scope.body;
      if (contract !== undefined || nodes.length === 0) return possibleOf(contract);
      return output ? ofForm(output) : NULL;
    }
    this.bodies ??= new Map(this.draft.bodies.map((body) => [body.parent, body]));
    let item = this.ofOutput(this.bodies.get(site)!);
    if (scope.onItemFailure === "skip") item = union([item, NULL]);
    if (scope.onItemFailure === "collect") {
      item = recordOf({ ok: { type: "boolean" }, output: new Part(item), failure: new Part(FAILURE) });
    }
    return possibleOf({ type: "array", maxItems: scope.max, items: new Part(item) });
  }
}

const follow = (start: Possible, path: Path): Possible =>
  path.reduce<Possible>((possible, step) => stepInto(possible, step), start);

const forms = new WeakMap<Expression, Possible>();

/** What an expression is whatever its references hold. */
function ofForm(expression: Expression): Possible {
  if (expression.kind === "lookup") return undefined;
  if (expression.kind === "text") return TEXT;
  if (expression.kind === "list") return possibleOf({ type: "array" });
  if (expression.kind === "literal") return possibleOf({ type: typeOf(expression.value) });
  if (!forms.has(expression))
    forms.set(expression, recordOf(Object.fromEntries(expression.members.map(([key]) => [key, true]))));
  return forms.get(expression);
}

function formulaOf({ formula }: DraftNode): Formula | undefined {
  try {
    return formula ? parseFormula(formula) : undefined;
  } catch {
    return undefined;
  }
}

keepShapes(new Inference({} as Draft, new Map()));
