import { type BytePath, childOf } from "./paths.ts";
import type { Change, Snapshot } from "./snapshot.ts";

// Part of the receipt's format: a change here changes which entries carry a hash.
const SECRET_NAMES = [
  /\.env(?:rc|[.-][^/]+)?/,
  /[^/]+\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(?:\.backup)?)/,
  /id_(?:rsa|dsa|ecdsa|ed25519)(?:_[^/.]+)?/,
  /\.(?:npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|dev\.vars|my\.cnf)/,
  /\.?(?:secrets?|credentials?)(?:\.(?:json|ya?ml|toml|ini|txt|xml|properties))?/,
  /(?:service[-_]?account|client[-_]secret)[^/]*\.json/,
  /kubeconfig|\.kube\/config|\.docker\/config\.json/,
  /\.(?:ssh|aws|gnupg|secrets)\/.+/,
];
const BACKUP = /(?:~|\.(?:bak|backup|old|orig|save|swp|tmp))?/;
const SECRET = new RegExp(
  `(?:^|/)(?:${SECRET_NAMES.map(({ source }) => source).join("|")})${BACKUP.source}$`,
  "is",
);
const TEMPLATE = /\.(?:example|sample|template|dist|pub)$/i;

const looksSecret = (path: BytePath): boolean => SECRET.test(path) && !TEMPLATE.test(path);

export const isWithheld = ({ path, copiesSecret }: Change): boolean => copiesSecret ?? looksSecret(path);

/** Marks the changes that move or copy one of the secret-looking files in `before`. */
export function markCopiedSecrets(changes: Change[], before: Snapshot): void {
  const written = new Set(changes.map(({ after }) => after?.size && after.sha256));
  const secrets = new Set<string>();
  for (const [folder, { entries }] of changes.length > 0 ? before.folders : [])
    for (const [name, file] of entries)
      if (file && written.has(file.sha256) && looksSecret(childOf(folder, name))) secrets.add(file.sha256);
  for (const change of changes)
    if (change.after && secrets.has(change.after.sha256)) change.copiesSecret = true;
}
