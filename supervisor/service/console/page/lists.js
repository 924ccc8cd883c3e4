// The tables of tenants and functions, and the lists of verdicts, refusals, dead letters and logged calls.

import {find, make, setRows, setText} from "./elements.js";
import {clock, count, duration, size} from "./format.js";

/** @import {DeadLetters, Entry, FunctionRow, LoggedCall, Overview, Report} from "./api.js" */

const MOST_LOGGED_CALLS = 300;
const NEARLY_FULL = 0.85;

/** @param {FunctionRow} row */
export function functionKey(row) {
    return `${row.tenant}/${row.name}`;
}

/** @param {number} used @param {number} limit */
function memoryCell(used, limit) {
    const bar = make("progress", {class: used > limit * NEARLY_FULL ? "warning" : "plain", value: used, max: limit});
    return make("td", {}, bar, make("small", {}, `${size(used)} of ${size(limit)}`));
}

/** @param {string} text @param {boolean} isMinor It is left out at the width of a phone. */
function numberCell(text, isMinor = false) {
    return make("td", {class: isMinor ? "number minor" : "number"}, text);
}

/** @param {Overview} overview @param {string} chosen */
export function showTenants({tenants, is_admin}, chosen) {
    setRows("tenants", tenants.map(row => make("tr", {"data-key": row.name, "aria-current": row.name === chosen},
        make("td", {}, is_admin ? make("button", {class: "link"}, row.name) : row.name),
        memoryCell(row.memory_bytes, row.memory_limit_bytes),
        numberCell(count(row.calls_and_runs)),
        numberCell(count(row.in_progress), true),
        numberCell(count(row.queued), true),
        numberCell(duration(row.cpu_ms), true))));
    const options = tenants.map(({name}) => make("option", {"data-key": name, value: name}, name));
    setRows("tenant", is_admin ? [make("option", {"data-key": "", value: ""}, "All tenants"), ...options] : options);
}

/** @param {Overview} overview @param {string} chosen A functionKey. */
export function showFunctions({functions, function_count, is_admin}, chosen) {
    setRows("functions", functions.map(row =>
        make("tr", {"data-key": functionKey(row), "aria-current": functionKey(row) === chosen},
            make("td", {}, make("button", {class: "link"}, is_admin ? functionKey(row) : row.name),
                make("small", {}, `v${row.version} · ${row.handler}`)),
            memoryCell(row.peak_memory_bytes, row.memory_limit_bytes),
            numberCell(count(row.calls)),
            numberCell(count(row.failures)),
            numberCell(row.calls > 0 ? duration(row.wall_ms / row.calls) : "–", true))));
    const note = function_count > functions.length ? `the first ${functions.length} of ${count(function_count)}` : "";
    setText("functions-note", function_count === 0 ? "None yet. Add one with cordon deploy." : note);
}

/** @param {string} status @param {boolean} isRefusal */
function badge(status, isRefusal = false) {
    const tone = status === "ok" ? "good" : isRefusal || status.endsWith("_limit") ? "warning" : "bad";
    return make("span", {class: `badge ${tone}`}, status);
}

/** @param {Node} mark @param {string} title @param {string[]} details */
function line(mark, title, ...details) {
    return make("div", {class: "line"}, mark, make("span", {}, title),
        make("span", {class: "quiet"}, details.join(" · ")));
}

/** Nothing for an empty text. @param {string} text @param {string} style */
export function guestText(text, style = "") {
    return text && make("pre", {class: style}, text);
}

/** @param {Entry} entry @param {boolean} namesTenant @param {boolean} isRefusal */
function entryItem(entry, namesTenant, isRefusal) {
    const name = [namesTenant ? entry.tenant : "", entry.function].filter(Boolean).join("/");
    const figures = isRefusal ? [] : [duration(entry.wall_ms), size(entry.peak_memory_bytes)];
    return make("li", {"data-key": entry.time + entry.request_id, title: entry.request_id},
        line(badge(entry.status, isRefusal), `${entry.kind}${name && " · "}${name}`, ...figures, clock(entry.time)),
        guestText(entry.message));
}

/** @param {Overview} overview @param {boolean} onlyFailures */
export function showEntries({verdicts, refusals, is_admin}, onlyFailures) {
    const wanted = verdicts.filter(entry => !onlyFailures || entry.status !== "ok");
    setRows("verdicts", wanted.map(entry => entryItem(entry, is_admin, false)));
    setRows("refusals", refusals.map(entry => entryItem(entry, is_admin, true)));
}

/** @param {string} tenant @param {DeadLetters} page */
export function showDeadLetters(tenant, {events, next}) {
    find("dead-card", HTMLElement).hidden = events.length === 0;
    setText("dead-note", next === null ? `of ${tenant}` : `the oldest ${events.length} of ${tenant}`);
    setRows("dead-letters", events.map(letter => make("li", {"data-key": letter.id, title: letter.request_id},
        line(badge(letter.report?.status ?? "unknown"), letter.function, `id ${letter.id}`,
            `attempts ${letter.attempts}`, clock(letter.accepted)),
        guestText(letter.report?.message ?? ""))));
}

/** @param {Report} report @param {string} title @param {string[]} details */
export function reportParts(report, title, ...details) {
    const figures = [duration(report.wall_ms), `CPU ${duration(report.cpu_ms)}`, size(report.peak_memory_bytes)];
    return [
        line(badge(report.status), title, ...figures, ...details),
        guestText(report.message),
        guestText(report.denied.map(({capability, target}) => `refused ${capability}: ${target}`).join("\n")),
    ];
}

/** @param {string} name @param {LoggedCall[]} calls The oldest first. @param {boolean} onlyTelling */
export function showLog(name, calls, onlyTelling) {
    const tells = (/** @type {LoggedCall} */ {output, report}) =>
        output || report.status !== "ok" || report.denied.length;
    setText("log-name", name);
    setRows("log", calls.filter(call => !onlyTelling || tells(call)).slice(-MOST_LOGGED_CALLS).reverse().map(call =>
        make("li", {"data-key": call.request_id},
            ...reportParts(call.report, `${call.kind} v${call.version}`, clock(call.time)),
            guestText(call.output, "output"),
            make("small", {}, call.request_id))));
}
