export interface ImportOptions {
  /** The session's name. Default: the one that it was exported with. */
  as?: string;
  /** Where it runs, which also sets its workspace. Default: the directory that Muster runs in. */
  cwd?: string;
}

export interface Imported {
  name: string;
  cwd: string;
  turns: number;
  events: number;
  /** The requests that were left out, because another copy of the session here has their spend. */
  requestsLeftOut: number;
}

export interface Transfer {
  /** The session as a file, in pieces: JSON Lines for `import`, or Markdown for reading. */
  export(name: string, options?: { markdown?: boolean }): AsyncIterable<string>;
  /** Checks an exported file and stores it as a new session of the caller's. On any fault it stores nothing. */
  import(file: AsyncIterable<Uint8Array | string>, options?: ImportOptions): Promise<Imported>;
}
