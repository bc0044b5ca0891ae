import type { Dialect } from "../store.ts";

/** The few words of a table's definition that differ between the databases. */
export interface Ddl {
  dialect: Dialect;
  id: string;
  int: string;
  real: string;
  strict: string;
}

export const DDL: Record<Dialect, Ddl> = {
  sqlite: {
    dialect: "sqlite",
    id: "integer primary key autoincrement",
    int: "integer",
    real: "real",
    strict: "strict",
  },
  postgres: {
    dialect: "postgres",
    id: "bigint generated always as identity primary key",
    int: "bigint",
    real: "double precision",
    strict: "",
  },
};

export interface Migration {
  name: string;
  statements(ddl: Ddl): string[];
}
