const MARKER = "[REDACTED]";

/** Keys that their issuers made recognisable. */
const KEY_SHAPES = [
  /sk-(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z0-9]{12})[\w-]{20,}/, // OpenAI, OpenRouter and their kin
  /sk-(?:ant|proj|svcacct|admin)-[\w-]{16,}/, // Anthropic, OpenAI
  /[rs]k_(?:live|test)_[A-Za-z0-9]{16,}/, // Stripe
  /whsec_[A-Za-z0-9+/=]{24,}/,
  /gh[oprsu]_[A-Za-z0-9]{30,}/, // GitHub
  /github_pat_\w{40,}/,
  /glpat-[\w-]{20,}/, // GitLab
  /xox[abeprs]-[\w-]{16,}/, // Slack
  /hooks\.slack\.com\/services\/[\w/]{24,}/,
  /A[KS]IA[A-Z0-9]{16}\b/, // AWS
  /AIza[\w-]{35}/, // Google
  /ya29\.[\w.-]{30,}/,
  /npm_[A-Za-z0-9]{36}/,
  /pypi-AgE[\w-]{40,}/,
  /(?:hf_|gsk_|xai-)[A-Za-z0-9]{30,}/, // Hugging Face, Groq, xAI
  /SG\.[\w-]{20,}\.[\w-]{30,}/, // SendGrid
  /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}/, // JSON Web Tokens
];

/** Several times quicker to search for than `KEYS`, whose boundary is tried at every character. */
const ANY_SHAPE = new RegExp(KEY_SHAPES.map((shape) => shape.source).join("|"));
// Text that is JSON inside JSON spells a line break as `\n`, which leaves no word boundary before a key.
const KEYS = new RegExp(`(?:\\b|(?<=\\\\[nt]))(?:${ANY_SHAPE.source})`, "g");

/** Output is often cut short, so a key's body counts without its closing line. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){40,12000}-----END [A-Z ]{0,32}-----|(?:(?:\s|\\[nr]){1,200}[\w+/=]{16,}){1,2000})/g;

/** Matches a setting's `name` and `sign`, as the first group, then a `value` that is no reference or placeholder. */
const setting = (name: RegExp, sign: RegExp, value: RegExp) =>
  new RegExp(`((?:${name.source})(?:${sign.source}))(?![$<{[(~])(?:${value.source})`, `g${name.flags}`);

/** A variable's name, as in `.env` or a compose file. Some kinds of key are no secret. */
const VARIABLE =
  /_KEY(?<!(?:CACHE|FOREIGN|PARTITION|PRIMARY|PUBLIC|SORT)_KEY)|TOKEN|SECRET|PASSWORD|PASSWD|_PASS/;
/** A field's name in code or settings, in any case, up to its value. */
const FIELD =
  /(?:(?:api|access|account|client|secret|private)[_-]?key(?:[_-](?:base|data))?|token|secret|passw(?:or)?d)\\?["']? {0,20}[:=] ?/i;

/** Values that only their setting marks as secret. The first group, the setting, is kept. */
const SETTINGS = [
  /(:\/\/[^\s:/@]{0,100}:)(?![$<{[*%]|\d+[?#]\w+=)[^\s/@]{3,200}(?=@)/g,
  /((?:Bearer|[Aa]uthorization: (?:Basic|[Tt]oken|bearer)) |"auth": ?")(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{16,}/g,
  /([Cc]ookie: ["']?[\w.-]{1,100}=)(?![$<{[])[^\r\n"'\\]{12,4096}/g,
  setting(/--password=|curl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:]{1,100}:/, /["']?/, /[^\s"'\\]{4,}/),
  setting(VARIABLE, /=\\?["']/, /[^\s"'\\/][^\n"'\\]{7,200}(?=\\?["'](?!\w))/),
  setting(VARIABLE, /=\\?["']?/, /[^\s"'\\/][^\s"'\\]{7,}/),
  setting(VARIABLE, /: /, /\w[\w+/=!@#%^*-]{7,200}(?=[\r\n]|\\n|$)/),
];

/** Signs are rarer than the first letters of a name, so this too is the quicker search. */
const ANY_FIELD = new RegExp(`[:=](?<=${FIELD.source})`, FIELD.flags);
const FIELD_SETTINGS = [
  // A quoted value is taken whole, unless it is a lexer's token, a label, a path or the name of a variable.
  setting(
    FIELD,
    /\\?["'](?<!token\W{2,25}(?![^\s"']{0,200}\d))/,
    /(?!\.{0,2}\/|(?:password|[a-z]+(?:_[a-z]+)+)\\?["'])[^\s"'\\]{8,500}(?=\\?["'])/,
  ),
  // In code any other value is mostly a type, a call or a variable, so it must mix letters and digits.
  setting(FIELD, /\\?["']?/, /(?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}[a-z])[\w+/=!@#%^*-]{12,}(?![\w(]|\.\w)/),
];

/** Replaces keys and passwords with a marker. `known` are secrets that have no telling shape. */
export function redact(text: string, known: readonly string[] = []): string {
  let safe = text;
  for (const secret of known) safe = safe.replaceAll(secret, MARKER);
  safe = safe.replace(PRIVATE_KEY, MARKER);
  if (ANY_SHAPE.test(safe)) safe = safe.replace(KEYS, MARKER);
  safe = SETTINGS.reduce(withoutValues, safe);
  return ANY_FIELD.test(safe) ? FIELD_SETTINGS.reduce(withoutValues, safe) : safe;
}

const withoutValues = (text: string, setting: RegExp): string => text.replace(setting, `$1${MARKER}`);

export const hasRedactionMarker = (text: string): boolean => text.includes(MARKER);

/** The values of variables that are named as secrets, and long enough not to be ordinary words. */
export function secretsIn(env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) =>
    /(?:_KEY|TOKEN|SECRET|PASSWORD)$/.test(name) && /^[^\s/~]\S{11,}$/.test(value) ? [value] : [],
  );
}
