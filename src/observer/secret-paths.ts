import type { BytePath } from "./paths.ts";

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
const SECRET = new RegExp(`(?:^|/)(?:${SECRET_NAMES.map(({ source }) => source).join("|")})$`, "is");
const TEMPLATE = /\.(?:example|sample|template|dist|pub)$/i;

export const looksSecret = (path: BytePath): boolean => SECRET.test(path) && !TEMPLATE.test(path);
