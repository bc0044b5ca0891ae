import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client } from "pg";
import { team } from "../../src/index.ts";

import { POSTGRES_BIN } from "./programs.ts";

/** The members of every test database. The logins `owner`, `stranger` and `admin`, a superuser, are not. */
const MEMBERS = [
  { login: "ana", tenant: "acme", user: "ana", roles: ["dev", "ops"] },
  { login: "bo", tenant: "acme", user: "bo" },
  { login: "rival", tenant: "rival", user: "ana", roles: ["ops"] },
];

/** All that another process needs to use a cluster. */
export interface Address {
  port: number;
  password: string;
}

const urlOf = ({ port, password }: Address, database: string, login: string) =>
  `postgres://${login}:${encodeURIComponent(password)}@127.0.0.1:${port}/${database}`;

/** Runs statements on one connection, and gives the rows of the last. */
export async function execute(url: string, ...statements: string[]) {
  const client = new Client(url);
  await client.connect();
  try {
    let rows = [];
    for (const statement of statements) rows = (await client.query(statement)).rows;
    return rows;
  } finally {
    await client.end();
  }
}

/** A new database: by default a copy of one that is set up and has its members. */
export async function createDatabase(address: Address, template = "ready") {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const admin = urlOf(address, "postgres", "admin");
  await execute(admin, `create database ${name} owner owner template ${template}`);
  return {
    url: (login: string) => urlOf(address, name, login),
    drop: () => execute(admin, `drop database ${name} with (force)`),
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

const exec = promisify(execFile);

/** The server refuses to run as root. */
async function serverAccount() {
  if (process.getuid() !== 0) return {};
  const id = async (flag) => Number((await exec("id", [flag, "postgres"])).stdout);
  return { uid: await id("-u"), gid: await id("-g") };
}

/** A throwaway server on loopback, with a folder, a port and a password of its own. */
export class Cluster {
  readonly #folder = mkdtempSync("/var/tmp/muster-postgres-");
  readonly #data = join(this.#folder, "data");

  private constructor(
    readonly address: Address,
    private readonly account: { uid?: number; gid?: number },
  ) {}

  /** Only a `durable` one waits for the disk. */
  static async create({ durable = false } = {}) {
    const address = { port: await freePort(), password: `p@ss/${randomBytes(9).toString("hex")}` };
    const cluster = new Cluster(address, await serverAccount());
    await cluster.#initialise(durable).catch(async (error) => {
      await cluster.close();
      throw error;
    });
    return cluster;
  }

  async #initialise(durable: boolean) {
    const { port, password } = this.address;
    const passwordFile = join(this.#folder, "password");
    writeFileSync(passwordFile, password);
    if (this.account.uid) chownSync(this.#folder, this.account.uid, this.account.gid);
    // A locale that does not sort by bytes, as most real servers have.
    const locale = ["--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en"];
    await this.#run("initdb", "-N", "-Uadmin", "-Ascram-sha-256", `--pwfile=${passwordFile}`, ...locale);
    const settings = `port=${port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\nfsync=${durable}\n`;
    writeFileSync(join(this.#data, "postgresql.conf"), settings, { flag: "a" });
    await this.start();

    const logins = ["owner", "stranger", ...MEMBERS.map(({ login }) => login)];
    await execute(
      urlOf(this.address, "postgres", "admin"),
      ...logins.map((login) => `create role ${login} login password '${password}'`),
      "create database ready owner owner",
    );
    const owner = team({ env: { MUSTER_DATABASE_URL: urlOf(this.address, "ready", "owner") } });
    await owner.init();
    for (const member of MEMBERS) await owner.add(member);
  }

  #run(program: string, ...args: string[]) {
    const options = { ...this.account, cwd: this.#folder, env: { PGDATA: this.#data } };
    return exec(join(POSTGRES_BIN, program), args, options);
  }

  start() {
    return this.#run("pg_ctl", "start", "--log", join(this.#folder, "log"));
  }

  /** `immediate` is a crash: the server recovers from its log when it next starts. */
  stop(mode: "fast" | "immediate" = "immediate") {
    return this.#run("pg_ctl", "stop", "--mode", mode);
  }

  async close() {
    if (existsSync(join(this.#data, "postmaster.pid"))) await this.stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
