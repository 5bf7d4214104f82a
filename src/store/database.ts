import { existsSync, writeFileSync } from "node:fs";
import { HarnessError, messageOf, StoreError } from "../domain/errors.ts";
import { type Connection, openDatabase, type Statement } from "./driver.ts";

export const IN_MEMORY = ":memory:";
const BUSY_TIMEOUT_MS = 10_000;
const READER_PATIENCE_MS = 1000;
/**
 * Syncing a file that has grown costs twice as much, so a WAL that is synced often starts again from its beginning. That
 * takes three more syncs, and so waits for this much.
 */
const PER_CHECKPOINT = { syncs: 16, commits: 64 };

// A commit writes whole pages and is usually a few hundred bytes, so small pages make it cheaper. The WAL holds the
// usual 4 MB of them. `fullfsync` is what makes a sync reach the disk on macOS.
const SETTINGS = `pragma page_size = 2048; pragma wal_autocheckpoint = 2000; pragma journal_size_limit = 16777216;
  pragma synchronous = normal; pragma fullfsync = on`;

type Written = { readonly changes: number; readonly lastInsertRowid: number | bigint };

/** SQL, and the member that gives each of its parameters. The driver is slow at finding them by name. */
export interface Query {
  readonly sql: string;
  readonly names: readonly string[];
}

export interface Layout<Name extends string> {
  readonly migrations: readonly string[];
  readonly queries: Readonly<Record<Name, Query>>;
}

/** One SQLite file of a store, migrated, with each statement prepared on first use. */
export class Database<Name extends string> {
  readonly path: string;
  /** @internal Left out of the declarations, since users do not have the types of the driver. */
  readonly connection: Connection;
  private readonly layout: Layout<Name>;
  private readonly prepared = new Map<string, Statement>();
  private syncing = false;
  private sinceCheckpoint = { syncs: 0, commits: 0 };

  constructor(path: string, applicationId: number, layout: Layout<Name>) {
    this.path = path;
    this.layout = layout;
    let connection: Connection | undefined;
    try {
      // SQLite gives the WAL the mode of the database file.
      if (path !== IN_MEMORY && !existsSync(path)) createPrivately(path);
      this.connection = connection = openDatabase(path, { timeout: BUSY_TIMEOUT_MS });
      this.migrate(applicationId);
    } catch (error) {
      connection?.close();
      throw this.explain(error);
    }
  }

  get<Row>(query: Name, params: object): Row | undefined {
    return this.execute("get", query, params) as Row | undefined;
  }

  all<Row>(query: Name, params: object): Row[] {
    return this.execute("all", query, params) as Row[];
  }

  run(query: Name, params: object): Written {
    return this.execute("run", query, params) as Written;
  }

  /** Changes whenever another connection has committed. */
  get dataVersion(): number {
    return this.use("pragma data_version", (statement) => statement.pluck().get() as number);
  }

  /** Whether the commits from here on reach the disk before they return. A synced commit makes all before it durable. */
  setSync(sync: boolean): void {
    if (sync !== this.syncing) this.connection.exec(sync ? "pragma synchronous = full" : "pragma synchronous = normal");
    this.syncing = sync;
    const since = this.sinceCheckpoint;
    since.commits++;
    if (!sync || ++since.syncs < PER_CHECKPOINT.syncs || since.commits < PER_CHECKPOINT.commits) return;
    this.sinceCheckpoint = { syncs: 0, commits: 0 };
    this.use("pragma wal_checkpoint(passive)", runBare);
  }

  /** A writer takes its lock at once, since a reader that turns writer fails instead of waiting. */
  transaction<T>(work: () => T, mode: "immediate" | "deferred" = "immediate"): T {
    this.use(mode === "immediate" ? "begin immediate" : "begin", runBare);
    try {
      const result = work();
      this.use("commit", runBare);
      return result;
    } finally {
      if (this.connection.inTransaction) this.use("rollback", runBare);
    }
  }

  /** Rewrites the file and empties its WAL, since both keep what was deleted. Throws if a reader still needs the WAL. */
  compact(): void {
    this.setSync(true);
    this.use("vacuum", runBare);
    this.connection.exec(`pragma busy_timeout = ${READER_PATIENCE_MS}`);
    try {
      if (this.use("pragma wal_checkpoint(truncate)", (statement) => statement.pluck().get()))
        throw new StoreError("busy", `Another connection is in the middle of reading ${this.path}.`);
    } finally {
      this.connection.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  private execute(how: "get" | "all" | "run", query: Name, params: object): unknown {
    const { sql, names } = this.layout.queries[query];
    const values = names.map((name) => (params as Record<string, unknown>)[name] ?? nullIn(params, name));
    return this.use(sql, (statement) => statement[how](...values));
  }

  private use<T>(sql: string, work: (statement: Statement) => T): T {
    try {
      let statement = this.prepared.get(sql);
      if (!statement) this.prepared.set(sql, (statement = this.connection.prepare(sql)));
      return work(statement);
    } catch (error) {
      throw this.explain(error);
    }
  }

  private migrate(applicationId: number): void {
    const { connection, path } = this;
    const { migrations } = this.layout;
    const inspect = connection.prepare<[], { id: number; version: number; tables: number }>(
      "select application_id id, user_version version, (select count(*) from sqlite_schema) tables from pragma_application_id, pragma_user_version",
    );
    const versionOnDisk = (): number => {
      const { id, version, tables } = inspect.get()!;
      if (id !== applicationId && id + version + tables !== 0) {
        throw new StoreError(
          "not-a-store",
          `${path} is another program's database. It was left as it is; choose another folder.`,
        );
      }
      if (version > migrations.length) {
        const formats = `its format is ${version}, and this release reads up to ${migrations.length}`;
        throw new StoreError("newer-store", `${path} is from a newer graph-harness (${formats}). Upgrade to open it.`);
      }
      return version;
    };

    const current = versionOnDisk() === migrations.length;
    connection.exec(SETTINGS);
    switchToWal(connection);
    if (current) return;
    this.transaction(() => {
      // Another process may have migrated while this one waited for the lock.
      for (const migration of migrations.slice(versionOnDisk())) connection.exec(migration);
      connection.exec(`pragma application_id = ${applicationId}; pragma user_version = ${migrations.length}`);
    });
  }

  explain(error: unknown): HarnessError {
    if (error instanceof HarnessError) return error;
    const code = String((error as { code?: unknown }).code);
    const [kind, what] = CAUSES.find(([pattern]) => pattern.test(code))?.[1] ?? ["io", "cannot be read or written"];
    return new StoreError(kind, `${this.path} ${what} (${messageOf(error)}).`, { cause: error });
  }
}

const CAUSES: readonly [RegExp, [StoreError["code"], string]][] = [
  [/^SQLITE_NOTADB/, ["not-a-store", "is not a graph-harness database, and was left as it is"]],
  [/^SQLITE_CORRUPT/, ["damaged", "is damaged"]],
  [
    /^(SQLITE_FULL|ENOSPC|EDQUOT)/,
    ["disk-full", "cannot grow because the disk is full. What was stored is intact: free some space and resume"],
  ],
  [/^SQLITE_BUSY/, ["busy", "is kept locked by another process"]],
];

function nullIn(params: object, name: string): null {
  if (name in params) return null;
  throw new Error(`The query has no value for "${name}".`);
}

const runBare = (statement: Statement): unknown => statement.run();

function createPrivately(path: string): void {
  try {
    writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if ((error as { code?: string }).code !== "EEXIST") throw error;
  }
}

/** When two processes switch at once, SQLite fails one of them straight away instead of letting it wait. */
function switchToWal(connection: Connection): void {
  for (
    const giveUpAt = Date.now() + BUSY_TIMEOUT_MS;
    ;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2)
  ) {
    try {
      return void connection.exec("pragma journal_mode = wal");
    } catch (error) {
      if (!String((error as { code?: unknown }).code).startsWith("SQLITE_BUSY") || Date.now() > giveUpAt) throw error;
    }
  }
}
