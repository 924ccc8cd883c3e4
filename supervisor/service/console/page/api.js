// The service's routes that the page uses, as openapi.yaml describes them, and the token.

/**
 * @typedef {{calls: number, runs: number, failures: number, refusals: number, memory_bytes: number,
 *     median_ms: number | null, p99_ms: number | null}} Second
 * @typedef {{time: string, tenant: string, function: string, request_id: string, kind: string, status: string,
 *     message: string, wall_ms: number, peak_memory_bytes: number}} Entry
 * @typedef {{name: string, calls_and_runs: number, in_progress: number, queued: number, cpu_ms: number,
 *     memory_bytes: number, memory_limit_bytes: number}} TenantRow
 * @typedef {{tenant: string, name: string, version: number, handler: string, calls: number, failures: number,
 *     wall_ms: number, peak_memory_bytes: number, memory_limit_bytes: number}} FunctionRow
 * @typedef {{viewer: string, is_admin: boolean, memory_limit_bytes: number, tenants: TenantRow[],
 *     functions: FunctionRow[], function_count: number, seconds: Second[], verdicts: Entry[],
 *     refusals: Entry[]}} Overview
 * @typedef {{status: string, message: string, cpu_ms: number, wall_ms: number, peak_memory_bytes: number,
 *     denied: {capability: string, target: string}[]}} Report
 * @typedef {{time: string, request_id: string, kind: string, version: number, output: string,
 *     report: Report}} LoggedCall
 * @typedef {{id: number, function: string, request_id: string, accepted: string, attempts: number,
 *     report?: {status: string, message: string}}} DeadLetter
 * @typedef {{events: DeadLetter[], next: number | null}} DeadLetters
 * @typedef {Report & {stdout?: string, stderr?: string, stdout_base64?: string, stderr_base64?: string,
 *     truncated?: boolean}} Run
 */

const TOKEN_KEY = "token";
const PATIENCE_MS = 10_000;

/** `status` is the HTTP status, or 0 if there was no answer. */
export class ServiceError extends Error {
    /** @param {number} status @param {string} message */
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}

export function hasToken() {
    return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/** The token lasts as long as the tab. @param {string} token */
export function keepToken(token) {
    sessionStorage.setItem(TOKEN_KEY, token);
}

export function forgetToken() {
    sessionStorage.removeItem(TOKEN_KEY);
}

/**
 * Fails only with a ServiceError.
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<unknown>}
 */
async function ask(path, options = {signal: AbortSignal.timeout(PATIENCE_MS)}) {
    // A header cannot hold other characters, and no token does.
    const token = (sessionStorage.getItem(TOKEN_KEY) ?? "").replace(/[^\x21-\x7e]/g, "?");
    const headers = {Authorization: `Bearer ${token}`};
    const response = await fetch(path, {...options, headers, cache: "no-store"}).catch(() => {
        throw new ServiceError(0, "the service does not answer");
    });
    const body = await response.json().catch(() => null);
    if (!response.ok || body === null) {
        throw new ServiceError(response.status, body?.error ?? `the service answered with status ${response.status}`);
    }
    return body;
}

/** @param {string} tenant The empty text is every tenant that the token may see. */
export async function fetchOverview(tenant) {
    return /** @type {Overview} */ (await ask(`/v1/overview${tenant ? `?${new URLSearchParams({tenant})}` : ""}`));
}

/** @param {FunctionRow} row */
export async function fetchLog({tenant, name}) {
    const path = `/v1/functions/${encodeURIComponent(name)}/logs?${new URLSearchParams({tenant})}`;
    return /** @type {{calls: LoggedCall[]}} */ (await ask(path)).calls;
}

/** The first page. @param {string} tenant */
export async function fetchDeadLetters(tenant) {
    return /** @type {DeadLetters} */ (await ask(`/v1/dead-letters?${new URLSearchParams({tenant})}`));
}

/** @param {Record<string, string>} files @param {string} input @param {Record<string, string>} limits */
export async function run(files, input, limits) {
    const body = JSON.stringify({files, inputs: [input], policy: {limits}});
    return /** @type {{runs: Run[]}} */ (await ask("/v1/runs", {method: "POST", body})).runs[0];
}
