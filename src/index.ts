export { type ErrorCode, MusterError } from "./core/errors.ts";
